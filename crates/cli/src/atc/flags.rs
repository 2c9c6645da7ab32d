//! The vendor's flags. Each is obeyed, or cannot change a result, or is refused.

use std::any::TypeId;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use ascend::om::Precision;
use clap::{Arg, ArgMatches, Command, CommandFactory, FromArgMatches, Parser};
use input::{name, quote};

/// Converts an ONNX model to an .om file for npushim's simulator. A card cannot load that file.
///
/// The vendor's flags for tuning, logs and caches are accepted, and do nothing.
#[derive(Parser)]
#[command(name = "atc", rename_all = "snake_case", infer_long_args = true, args_override_self = true)]
pub struct Flags {
    /// The ONNX file
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// 5, which is ONNX
    #[arg(long, value_name = "5")]
    pub framework: Option<u8>,
    /// The file to write, without .om. A model with dynamic shapes gets _OS_CPU too
    #[arg(long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// The chip, as in Ascend310P3
    #[arg(long, value_name = "SOC")]
    pub soc_version: String,
    /// As in "a:1,3,224,224;b:-1,1~64". -1 is a gear, or without gears any size
    #[arg(long, value_name = "SHAPES")]
    pub input_shape: String,
    /// The older form of ranges, as in "a:[1~8,3,-1]"
    #[arg(long, value_name = "SHAPES")]
    pub input_shape_range: String,
    /// NCHW, NCDHW or ND
    #[arg(long, value_name = "FORMAT")]
    pub input_format: String,
    /// Gears for the first axis, as in "1,2,4"
    #[arg(long, value_name = "GEARS")]
    pub dynamic_batch_size: String,
    /// Gears for the height and the width, as in "416,416;608,608"
    #[arg(long, value_name = "GEARS")]
    pub dynamic_image_size: String,
    /// Gears with a size for each -1, as in "1,32;2,64"
    #[arg(long, value_name = "GEARS")]
    pub dynamic_dims: String,
    /// The outputs, as in "Conv_3:0;Conv_9:0", or by the names of tensors
    #[arg(long, value_name = "NODES")]
    pub out_nodes: String,
    /// FP32, FP16, UINT8 and so on for all outputs, or as in "Conv_3:0:FP16"
    #[arg(long, value_name = "TYPES")]
    pub output_type: String,
    /// The inputs that the program gives as fp16, as in "a;b"
    #[arg(long, value_name = "NAMES")]
    pub input_fp16_nodes: String,
    /// An AIPP file
    #[arg(long, value_name = "FILE")]
    pub insert_op_conf: OsString,
    /// force_fp16, the default, rounds fp32 inputs and outputs to fp16. must_keep_origin_dtype does not
    #[arg(long, value_name = "MODE")]
    precision_mode: String,
    /// The same, as fp16 or origin
    #[arg(long, value_name = "MODE")]
    precision_mode_v2: String,
    /// For the name of a dynamic model's file
    #[arg(long, value_name = "OS", default_value = "linux")]
    pub host_env_os: String,
    /// For the name of a dynamic model's file
    #[arg(long, value_name = "CPU", default_value = std::env::consts::ARCH)]
    pub host_env_cpu: String,
    /// 0 converts, and 6 lists the inputs and outputs of --om, which may be the vendor's
    #[arg(long, value_name = "MODE", default_value_t = 0)]
    pub mode: u8,
    /// The .om file to list
    #[arg(long, value_name = "FILE")]
    pub om: Option<PathBuf>,
    /// 1 lists the inputs and outputs after a conversion
    #[arg(long, value_name = "0|1", default_value_t = 0)]
    pub display_model_info: u8,
}

/// They tune the card's code or its memory, allow it to be less exact, or ask for logs and caches.
const WITHOUT_EFFECT: &str = "ac_parallel_enable aicore_num allow_hf32 atomic_clean_policy auto_tune_mode \
    buffer_optimize check_report core_type debug_dir deterministic deterministic_level device_id disable_reuse_memory \
    dump_mode enable_attr_compression enable_graph_parallel enable_scope_fusion_passes enable_single_stream \
    enable_small_channel export_compile_stat external_weight fusion_switch_file h2d_overlapped_with_compute \
    input_hint_shape is_weight_clip jit_compile log mdl_bank_path oo_constant_folding oo_dead_code_elimination \
    oo_level op_bank_path op_compiler_cache_dir op_compiler_cache_mode op_debug_config op_debug_level \
    op_precision_mode op_select_implmode optimization_switch optypelist_for_implmode quant_dumpable \
    save_original_model shape_generalized_build_mode static_model_ops_lower_limit status_check target \
    tiling_schedule_optimize topo_sorting_mode virtual_type weight";

/// They are refused unless they are empty or off.
const REFUSED: [(&str, &str); 6] = [
    (
        "keep_dtype customize_dtypes modify_mixlist",
        "npushim has no precision for each operator; --precision_mode=must_keep_origin_dtype keeps it for all",
    ),
    (
        "compression_optimize_conf cal_conf enable_compress_weight compress_weight_conf sparsity",
        "npushim does not quantize or compress weights",
    ),
    ("is_input_adjust_hw_layout is_output_adjust_hw_layout", "npushim does not simulate the layout NC1HWC0"),
    ("singleop json", "npushim converts only ONNX models, and only to .om files"),
    ("op_name_map", "npushim runs ONNX's operators, and no custom ones of the card"),
    ("raw_ge_options cluster_config hccl_sub_comm_config build_config", "npushim has no graph engine to take that"),
];

const PRECISIONS: [(&str, &str); 2] = [
    (
        "force_fp16",
        "must_keep_origin_dtype force_fp32 cube_fp16in_fp32out allow_fp32_to_fp16 allow_fp32_to_bf16 \
         allow_mix_precision allow_mix_precision_fp16 allow_mix_precision_bf16",
    ),
    ("fp16", "origin cube_fp16in_fp32out mixed_float16 mixed_bfloat16"),
];

pub fn command() -> Command {
    let others = WITHOUT_EFFECT.split(' ').chain(REFUSED.iter().flat_map(|(names, _)| names.split(' ')));
    let arg = |name| Arg::new(name).long(name).hide(true).value_parser(clap::builder::OsStringValueParser::new());
    // Scripts pass an empty value for a flag that they do not use.
    let is_text = |arg: &Arg| {
        [TypeId::of::<String>(), TypeId::of::<OsString>()].iter().any(|id| arg.get_value_parser().type_id() == *id)
    };
    let empty = |arg: Arg| {
        if is_text(&arg) && arg.get_default_values().is_empty() {
            arg.required(false).default_value("").hide_default_value(true)
        } else {
            arg
        }
    };
    Flags::command().args(others.map(arg)).mut_args(empty)
}

impl Flags {
    pub fn of(matches: &ArgMatches) -> Result<Self> {
        for (flag, reason) in
            REFUSED.iter().flat_map(|(names, reason)| names.split(' ').map(move |name| (name, reason)))
        {
            let value = matches.get_one::<OsString>(flag).map(|value| value.to_string_lossy()).unwrap_or_default();
            ensure!(
                value.split(',').all(|part| ["", "0", "false"].contains(&part.trim())),
                "--{flag} is refused: {reason}"
            );
        }
        Ok(Self::from_arg_matches(matches)?)
    }

    /// How values go in and come out, and what to tell the user of the difference from a card.
    pub fn precision(&self) -> Result<(Precision, Option<&'static str>)> {
        let (flag, mode, (half, others)) = match (&*self.precision_mode, &*self.precision_mode_v2) {
            (mode, "") => ("precision_mode", mode, PRECISIONS[0]),
            ("", mode) => ("precision_mode_v2", mode, PRECISIONS[1]),
            _ => bail!("give --precision_mode or --precision_mode_v2, not both"),
        };
        if mode.is_empty() || mode == half {
            let note = "under force_fp16, the default, a card computes in fp16. npushim rounds fp32 inputs and outputs \
                        to fp16 too, but computes in fp32 between them, so it misses an overflow inside the model";
            return Ok((Precision::Fp16, Some(note)));
        }
        let modes = name::list([half].into_iter().chain(others.split(' ')));
        ensure!(others.split(' ').any(|other| other == mode), "--{flag} is {}; npushim takes {modes}", quote(mode));
        let note = "in this precision mode a card computes some operators in 16 bits, and npushim computes none so";
        Ok((Precision::Original, (!mode.contains("origin")).then_some(note)))
    }
}

/// The parts of a list, without the spaces around them, and without an empty last one.
pub fn parts(list: &str, separator: char) -> impl Iterator<Item = &str> {
    list.trim().split_terminator(separator).map(str::trim)
}
