//! AIPP's file and its arithmetic. The expected values are worked by hand from the manual's formulas.

use ascend::aipp::{Aipp, PerImage, Planes, read_file};
use input::testing;

const SAMPLE: &str = "aipp_op {
aipp_mode: static
input_format : YUV420SP_U8 # NV12
src_image_size_w: 4
src_image_size_h: 2
csc_switch: true
matrix_r0c0: 256
min_chn_0: 1.5
var_reci_chn_0: 0.0039216
}
";

fn settings(keys: &str) -> Aipp {
    testing::read(format!("aipp_op {{ {keys} }}"), read_file).unwrap()[0].1.settings()
}

fn apply(keys: &str, bytes: &[u8], size: [usize; 4]) -> Vec<f32> {
    let (aipp, planes) = (settings(keys), Planes { size, channels_last: false });
    assert_eq!(aipp.source_bytes(planes), Ok(bytes.len()));
    aipp.apply(bytes, planes).unwrap()
}

#[test]
fn nv12_repeats_its_chroma() {
    let keys = "input_format: YUV420SP_U8 src_image_size_w: 4 src_image_size_h: 2";
    let image = [1, 2, 3, 4, 5, 6, 7, 8, 10, 20, 30, 40];
    let [u, v] = [[10., 10., 30., 30.], [20., 20., 40., 40.]];
    assert_eq!(apply(keys, &image, [1, 2, 4, 3]), [[1., 2., 3., 4.], [5., 6., 7., 8.], u, u, v, v].concat());
    assert_eq!(apply(&format!("{keys} rbuv_swap_switch: true"), &image, [1, 2, 4, 3])[8..], [v, v, u, u].concat());
}

#[test]
fn the_default_matrix_gives_bgr_and_its_shifts_round_down() {
    let keys = "input_format: YUV420SP_U8 src_image_size_w: 2 src_image_size_h: 2 csc_switch: true";
    // With U - 128 = -38 and V - 128 = 112. For Y = 82: B = 60 / 256, G = 172 / 256, R = 65476 / 256.
    let planes = apply(keys, &[82, 16, 100, 235, 90, 240], [1, 2, 2, 3]);
    assert_eq!(planes, [[0., 0., 21., 178.], [0., 0., 21., 178.], [255., 178., 255., 255.]].concat());
    // Pure red: Y = 16830 / 256 + 16, U = -9690 / 256 + 128, V = 28560 / 256 + 128.
    let keys = "input_format: RGB888_U8 src_image_size_w: 1 src_image_size_h: 1 csc_switch: true";
    assert_eq!(apply(keys, &[255, 0, 0], [1, 1, 1, 3]), [81., 90., 239.]);
}

#[test]
fn the_alpha_moves_before_red_and_blue_change_places() {
    let keys = "input_format: XRGB8888_U8 src_image_size_w: 1 src_image_size_h: 1";
    assert_eq!(apply(keys, &[9, 1, 2, 3], [1, 1, 1, 3]), [9., 1., 2.]);
    let both = format!("{keys} ax_swap_switch: true rbuv_swap_switch: true");
    assert_eq!(apply(&both, &[9, 1, 2, 3], [1, 1, 1, 4]), [3., 2., 1., 9.]);
}

#[test]
fn each_image_is_cropped_normalised_in_fp16_and_then_padded() {
    let keys = "input_format: YUV400_U8 src_image_size_w: 3 src_image_size_h: 2 crop: true load_start_pos_w: 1 \
                load_start_pos_h: 1 crop_size_w: 2 crop_size_h: 1 padding: true left_padding_size: 1 \
                bottom_padding_size: 1 padding_value: 7 mean_chn_0: 2 min_chn_0: 1 var_reci_chn_0: 0.1";
    // The nearest to 0.1 in fp16 is 819 / 8192.
    let tenth = 819. / 8192.;
    let images = apply(keys, &[0, 0, 0, 0, 4, 5, 0, 0, 0, 0, 2, 7], [2, 2, 3, 1]);
    assert_eq!(images, [7., tenth, 2. * tenth, 7., 7., 7., 7., -tenth, 4. * tenth, 7., 7., 7.]);
}

#[test]
fn settings_that_a_card_refuses_are_named() {
    let table = [
        ("src_image_size_w: 2", "the input format is not set"),
        ("input_format: YUV420SP_U8 src_image_size_w: 3", "needs even sizes"),
        ("input_format: RGB888_U8 src_image_size_w: 4097", "is 4097, not 1 to 4096"),
        ("input_format: YUV400_U8 src_image_size_w: 2 csc_switch: true", "no colour"),
        ("input_format: RGB888_U8 src_image_size_w: 2 resize: true", "does not resize"),
        ("input_format: RGB888_U8 src_image_size_w: 2 crop: true crop_size_w: 3 crop_size_h: 1", "leaves the image"),
        ("input_format: RGB888_U8 src_image_size_w: 2 mean_chn_2: 256", "mean is 256"),
    ];
    for (keys, reason) in table {
        let message = settings(&format!("src_image_size_h: 2 {keys}")).result().unwrap_err();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn packed_settings_have_the_vendors_layout() {
    let image = PerImage { crops: true, crop_size: [6, 4], pads: true, padding: [1, 2, 3, 4], ..PerImage::default() };
    let second = PerImage { mean: [5, 6, 7, 8], min: [0.5; 4], ..image.clone() };
    let matrix = [1, 2, 3, 4, 5, 6, 7, 8, -9];
    let aipp = Aipp {
        format: 3,
        source: [16, 8],
        matrix,
        input_bias: [1, 2, 3],
        images: vec![image, second],
        ..Aipp::default()
    };
    let bytes = aipp.pack();
    assert_eq!(bytes.len(), 64 + 2 * 96);
    assert_eq!(
        [0, 4, 8, 12, 32, 43, 64, 64 + 16, 64 + 52, 160 + 58].map(|at| bytes[at]),
        [3, 2, 16, 8, 247, 1, 1, 6, 4, 6]
    );
    assert_eq!(Aipp::unpack(&bytes), Some(aipp));
}

#[test]
fn a_file_reads_alike_however_it_is_saved() {
    let retyped = [
        SAMPLE.replace("aipp_op {", "aipp_op:{").replace("true", "True;"),
        SAMPLE.replace("256", "[256],").replace("1.5", "15e-1f").replace("static", "1"),
    ];
    let blocks = |path: &_| Ok(read_file(path)?.into_iter().map(|(_, block)| block).collect::<Vec<_>>());
    testing::assert_reads_alike(SAMPLE, &retyped, blocks);
    testing::assert_bounded(1 << 20, "1 MiB", read_file);
}

#[test]
fn a_mistake_in_a_file_has_its_line() {
    let table = [
        (SAMPLE.replace("csc_switch", "csc"), "FILE:6: \"csc\": there is no such key"),
        (
            SAMPLE.replace("matrix_r0c0", "csc_switch").replace("256", "false"),
            "FILE:7: \"csc_switch\" has more than one value",
        ),
        (SAMPLE.replace("w: 4", "w：4"), "U+FF1A"),
        (SAMPLE.replace("YUV420SP_U8", "RAW10"), "FILE:3: \"input_format\": \"RAW10\" is not a format"),
        (SAMPLE.replace('}', ""), "FILE:9: expected a key or }, and found the end of the file"),
        (String::new(), "FILE:1: expected aipp_op"),
    ];
    for (text, reason) in table {
        let message = testing::read(text, read_file).unwrap_err();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn a_damaged_file_is_refused_or_can_be_applied() {
    let words = "crop:true padding:true crop_size_w:2 crop_size_h:2 load_start_pos_w:2 top_padding_size:1 RGB888_U8 \
                 XRGB8888_U8 YUV400_U8 related_input_name:'a' aipp_op < > var_reci_chn_3:9";
    testing::fuzz(&[SAMPLE.as_bytes()], words, |path| {
        for (_, block) in read_file(path)? {
            let aipp = block.settings();
            let [width, height] = aipp.result()?;
            let planes = Planes { size: [1, height as usize, width as usize, 3], channels_last: true };
            let values = aipp.apply(&vec![255; aipp.source_bytes(planes)?], planes)?;
            assert!(values.len() == 3 * (width * height) as usize && values.iter().all(|value| value.is_finite()));
        }
        Ok(())
    });
}
