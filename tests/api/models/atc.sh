#!/usr/bin/env bash
# What atc makes of its flags. No engine is to be had.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../../support/harness.sh"
export NPUSHIM_ONNXRUNTIME=/absent

# convert STATUS FLAG...
convert() {
    "$WRITE_ONNX" >'a model.onnx'
    exits "$1" "$SDK/bin/atc" --model 'a model.onnx' --framework=5 --output=model --soc_version=Ascend310P3 \
        --input_shape=image:1,3,8,12 --display_model_info=1 "${@:2}"
}

# refuses REASON FLAG...
refuses() {
    rm -f model.om
    convert 255 "${@:2}"
    has out 'ATC run failed'
    has err "$1"
    [[ ! -e model.om ]] || fail "it wrote a file"
}

aipp() { printf 'aipp_op {\n%s\n}\n' "$1" >aipp.cfg; }

test_the_file_stands_alone_and_has_the_vendors_names() {
    convert 0 --log=debug --op_select_implmode high_precision --output new/folder/net
    has out 'ATC start working now'
    has out 'ATC run success'
    has err 'force_fp16'
    rm 'a model.onnx'
    exits 0 "$SDK/bin/atc" --mode=6 --om=new/folder/net.om
    has out 'input 0: image fp32 [1, 3, 8, 12], 1152 bytes'
    has out 'input 1: extra fp32 [1, 4], 16 bytes'
    has out 'output 0: Flatten_0:0:flat fp32 [1, 72], 288 bytes'
    has out 'output 1: Relu_1:0:positive fp32 [1, 4], 16 bytes'
}

test_outputs_and_types_can_be_chosen() {
    convert 0 --out_nodes='pool:0;Relu_1:0;' --output_type=pool:0:FP16 --input_fp16_nodes=extra
    has out 'input 1: extra fp16 [1, 4], 8 bytes'
    has out 'output 0: pool:0 fp16 [1, 3, 4, 6], 144 bytes'
    has out 'output 1: Relu_1:0 fp32'
    convert 0 --out_nodes=pooled --output_type=UINT8 --precision_mode_v2=origin
    has out 'output 0: pool:0:pooled uint8 [1, 3, 4, 6], 72 bytes'
    is err ''
    refuses '"pool:1" is neither' --out_nodes=pool:1
    refuses '"pool:0" is not an output' --output_type=pool:0:FP16
    refuses '"FP64" is not one of' --output_type=FP64
}

test_gears_add_an_input_and_take_the_largest_size() {
    convert 0 --input_shape='image:-1,3,8,12' --dynamic_batch_size=1,4,2
    has out 'input 0: image fp32 [-1, 3, 8, 12], 4608 bytes'
    has out 'input 2: ascend_mbatch_shape_data int32 [1], 4 bytes'
    has out 'fp32 [4, 72], 1152 bytes'
    convert 0 --input_shape='image:1,3,-1,-1' --dynamic_image_size='16,4;4,8'
    has out 'fp32 [1, 48], 192 bytes'
    convert 0 --input_shape='extra:-1,4;image:1,3,2,-1' --input_format=ND --dynamic_dims='5,2;1,6'
    has out 'fp32 [1, 9], 36 bytes'
    has out 'fp32 [5, 4], 80 bytes'
    [[ -e model.om ]] || fail "a model with gears is not dynamic"
    refuses 'gears need a -1' --dynamic_batch_size=1,2
    refuses 'only the first size' --input_shape='image:1,3,-1,12' --dynamic_batch_size=1,2
    refuses 'takes 2 to 100 gears' --input_shape='image:-1,3,8,12' --dynamic_batch_size=2
    refuses 'not both' --dynamic_batch_size=1,2 --dynamic_dims='1;2'
}

test_a_dynamic_model_is_named_for_its_host() {
    convert 0 --input_shape='image:1~2,3,8,2~12' --host_env_os=linux --host_env_cpu=aarch64
    [[ -e model_linux_aarch64.om && ! -e model.om ]] || fail "the name is wrong"
    has out 'input 0: image fp32 [-1, 3, 8, -1], 2304 bytes'
    has out 'fp32 [-1, -1], 576 bytes'
    convert 0 --input_shape='image:-1,3,8,12'
    [[ -e model_linux_$(uname -m).om ]] || fail "the name is wrong"
    has out 'fp32 [-1, 72], 0 bytes'
    refuses 'takes no ranges' --input_shape='image:1~2,3,8,12' --soc_version=Ascend310B4
}

test_aipp_makes_an_input_an_image() {
    aipp 'aipp_mode: static input_format: YUV420SP_U8 src_image_size_w: 16 src_image_size_h: 10 crop: true'
    convert 0 --insert_op_conf=aipp.cfg
    has out 'input 0: image uint8 [1, 10, 16, 3], 240 bytes'
    aipp 'aipp_mode: static input_format: XRGB8888_U8'
    convert 0 --insert_op_conf=aipp.cfg --input_shape='image:1,3,-1,-1' --dynamic_image_size='16,4;4,8'
    has out 'input 0: image uint8 [1, -1, -1, 4], 256 bytes'
    aipp 'aipp_mode: dynamic related_input_name: "image" max_src_image_size: 5000'
    convert 0 --insert_op_conf=aipp.cfg --input_shape='image:-1,3,8,12' --dynamic_batch_size=1,2
    has out 'input 0: image uint8 [-1, -1, -1, -1], 5000 bytes'
    has out 'input 3: ascend_dynamic_aipp_data uint8 [256], 256 bytes'
    aipp 'aipp_mode: static input_format: RGB888_U8 src_image_size_w: 16 src_image_size_h: 10'
    refuses 'aipp.cfg:1: AIPP gives images of 16x10, and the model takes 12x8' --insert_op_conf=aipp.cfg
    aipp 'aipp_mode: static related_input_rank: 1'
    refuses 'four dimensions' --insert_op_conf=aipp.cfg
}

test_what_cannot_be_obeyed_is_refused_by_name() {
    refuses Caffe --framework=0
    refuses MindSpore --framework=1
    refuses TensorFlow --framework=3
    refuses '--keep_dtype is refused' --keep_dtype=list.cfg
    refuses '--enable_compress_weight is refused' --enable_compress_weight=true
    convert 0 --enable_compress_weight=false --dynamic_dims=
    refuses 'mixed_hif8' --precision_mode_v2=mixed_hif8
    refuses "'--no_such_flag'" --no_such_flag=1
    refuses 'no chip that npushim knows' --soc_version=Ascend311
    refuses 'leaves the shape of input "image" open' --input_shape=
    refuses 'no input "imag"; it has "image"' --input_shape=imag:1,3,8,12
    refuses 'U+FF0C' --input_shape='image:1，3,8,12'
    refuses 'no card holds' --input_shape=image:2000000000,3,2000000,12
}

run_tests
