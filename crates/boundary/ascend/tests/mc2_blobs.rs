//! Encoding, decoding and judging MC2 blobs, whole and damaged.

use ascend::abi::hccl::{HcclCMDType, HcclDataType, HcclResult};
use ascend::mc2::allocator::{TargetCommunicator, check};
use ascend::mc2::{CcBlob, DecodeError, InitBlob, Tiling};
use machine::Product;

fn task(op: i32, alg_config: &str, comm_engine: u8, [src, dst]: [u8; 2]) -> CcBlob {
    CcBlob {
        op: HcclCMDType(op as _),
        group: b"tp".to_vec(),
        alg_config: alg_config.into(),
        reduce_type: 0,
        src_type: HcclDataType(src.into()),
        dst_type: HcclDataType(dst.into()),
        comm_engine,
        skip_local_rank_copy: 0,
        skip_buffer_window_copy: 0,
        step_size: 0,
    }
}

fn random_struct(random: &mut fastrand::Rng) -> (Tiling, Vec<u8>) {
    let offsets: Vec<_> = (0..random.u32(..=8)).map(|index| 64 + 300 * index + random.u32(..20)).collect();
    let mut data = vec![0xAA; 64 + 300 * offsets.len()];
    let mut tasks = Vec::new();
    for &offset in &offsets {
        let task = CcBlob {
            group: (0..random.usize(..128)).map(|_| random.u8(1..)).collect(),
            reduce_type: random.u32(..),
            skip_local_rank_copy: random.u8(..),
            skip_buffer_window_copy: random.u8(..),
            step_size: random.u8(..),
            ..task(random.i32(..), "x", random.u8(..), [random.u8(..), random.u8(..)])
        };
        task.encode(|at, bytes| data[offset as usize + at..][..bytes.len()].copy_from_slice(bytes)).unwrap();
        tasks.push(task);
    }
    let debug_mode = random.u8(..);
    let queue_num = random.u16(..);
    let comm_block_num = random.u16(..);
    let init = InitBlob { offsets, debug_mode, queue_num, comm_block_num, dev_type: 255 };
    data[..InitBlob::WRITTEN].copy_from_slice(&init.encode());
    (Tiling { init, tasks }, data)
}

#[test]
fn decoding_undoes_encoding_and_finds_a_displaced_blob() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let (tiling, data) = random_struct(&mut random);
        assert_eq!(Tiling::decode(&data), Ok(tiling));
        let shift = random.usize(..100);
        assert_eq!(Tiling::locate(&[vec![7; shift], data].concat()), Some(shift));
    }
}

#[test]
fn a_cut_struct_is_refused() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let (tiling, data) = random_struct(&mut random);
        let needed = tiling.init.offsets.last().map_or(64, |&offset| offset as usize + 280);
        let error = Tiling::decode(&data[..random.usize(..needed)]).unwrap_err();
        assert!(matches!(error, DecodeError::Short(_) | DecodeError::Offset(_)), "{error}");
    }
}

#[test]
fn damage_is_named() {
    let with_words = |words: [u32; 3]| [words.map(u32::to_le_bytes).concat(), vec![0; 600]].concat();
    assert_eq!(Tiling::decode(&with_words([7, 0, 0])), Err(DecodeError::NoInitBlob(7)));
    assert_eq!(Tiling::decode(&with_words([100, 9, 0])), Err(DecodeError::Count(9)));
    assert_eq!(Tiling::decode(&with_words([100, 1, 8])), Err(DecodeError::Offset(8)));
    assert_eq!(Tiling::decode(&with_words([100, 1, 64])), Err(DecodeError::NoCcBlob(64)));
    assert_eq!(Tiling::locate(&with_words([100, 0, 0])), None, "another operator's first field may be 100");
}

#[test]
fn each_product_has_its_own_allocator() {
    let a2 = &Product::ATLAS_A2;
    let a3 = &Product::ATLAS_A3;
    let a350 = &Product::ATLAS_350;
    let ok = HcclResult::HCCL_SUCCESS;
    let para = HcclResult::HCCL_E_PARA;
    let unsupported = HcclResult::HCCL_E_NOT_SUPPORT;
    let local = TargetCommunicator::default();
    let spanning = TargetCommunicator { spans_servers: true, ..local };
    let other = TargetCommunicator { name: Some(b"ep"), ..local };
    let ring = || task(6, "AllGather=level0:ring", 0, [0, 0]);
    let cases = [
        (a2, vec![task(13, "anything", 9, [1, 2]); 8], local, ok),
        (a2, vec![task(2, "anything", 0, [0, 0])], spanning, para),
        (a2, vec![task(2, "", 0, [0, 0]), task(2, "anything", 0, [0, 0])], spanning, ok),
        (a2, vec![ring(); 4], spanning, para),
        (a3, vec![], local, para),
        (a3, vec![ring(); 3], local, ok),
        (a3, vec![ring(); 4], local, para),
        (a3, vec![task(2, "AllGather=level0:ring", 0, [0, 0])], local, para),
        (a3, vec![task(9, "AlltoAll=level1:hierarchy", 0, [0, 0])], local, ok),
        (a3, vec![task(20, "", 0, [0, 0])], local, para),
        (a3, vec![task(20, "", 0, [0, 0])], other, ok),
        (a350, vec![task(6, "", 5, [3, 3])], local, unsupported),
        (a350, vec![task(6, "", 2, [3, 3]); 4], local, para),
        (a350, vec![task(6, "", 6, [6, 6]); 8], local, ok),
        (a350, vec![task(6, "", 6, [3, 4])], local, para),
        (a350, vec![task(18, "", 6, [3, 3])], local, para),
        (a350, vec![task(2, "", 6, [0, 0]), task(2, "", 6, [15, 11])], local, ok),
        (a350, vec![task(7, "", 6, [15, 15])], local, para),
        (&Product::ASCEND_310P, vec![ring()], local, unsupported),
    ];
    for (product, tasks, communicator, code) in cases {
        let result = check(product, &tasks, communicator);
        assert_eq!(result.as_ref().map_or_else(|refusal| refusal.code, |()| ok), code, "{tasks:?}: {result:?}");
    }
}

#[test]
fn a_damaged_struct_is_refused_or_can_be_judged() {
    let mut random = fastrand::Rng::with_seed(3);
    let samples = [(); 4].map(|()| random_struct(&mut random).1);
    input::testing::fuzz(
        &samples.each_ref().map(Vec::as_slice),
        "\x01 \x02 \x06 \x07 \x08 \x12 AllGather=level0:ring",
        |path| {
            let data = std::fs::read(path).unwrap();
            assert!(Tiling::locate(&data).is_none_or(|offset| offset + InitBlob::WRITTEN <= data.len()));
            let Tiling { init, tasks } = Tiling::decode(&data).map_err(|error| error.to_string())?;
            assert_eq!(init.offsets.len(), tasks.len());
            for product in Product::ALL {
                _ = check(product, &tasks, TargetCommunicator::default())
                    .inspect_err(|it| input::testing::assert_plain(&it.message));
            }
            Ok(())
        },
    );
}
