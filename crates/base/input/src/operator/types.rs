//! The names that an operator's files have for element types and formats.

pub const FLOAT: u32 = 0;
pub const INT64: u32 = 9;
pub const BOOL: u32 = 12;
pub const ND: u32 = 2;

pub struct Type {
    pub number: u32,
    /// In the vendor's JSON and INI files.
    pub name: &'static str,
    pub constant: &'static str,
    pub in_kernel: &'static str,
}

const fn named(number: u32, name: &'static str, constant: &'static str, in_kernel: &'static str) -> Type {
    Type { number, name, constant, in_kernel }
}

pub const TYPES: &[Type] = &[
    named(FLOAT, "float32", "DT_FLOAT", "float"),
    named(1, "float16", "DT_FLOAT16", "half"),
    named(2, "int8", "DT_INT8", "int8_t"),
    named(3, "int32", "DT_INT32", "int32_t"),
    named(4, "uint8", "DT_UINT8", "uint8_t"),
    named(6, "int16", "DT_INT16", "int16_t"),
    named(7, "uint16", "DT_UINT16", "uint16_t"),
    named(8, "uint32", "DT_UINT32", "uint32_t"),
    named(INT64, "int64", "DT_INT64", "int64_t"),
    named(10, "uint64", "DT_UINT64", "uint64_t"),
    named(11, "double", "DT_DOUBLE", "double"),
    named(BOOL, "bool", "DT_BOOL", "bool"),
    named(16, "complex64", "DT_COMPLEX64", "complex64"),
    named(17, "complex128", "DT_COMPLEX128", "complex128"),
    named(27, "bfloat16", "DT_BF16", "bfloat16_t"),
    named(29, "int4", "DT_INT4", "int4b_t"),
    named(30, "uint1", "DT_UINT1", "uint8_t"),
    named(33, "complex32", "DT_COMPLEX32", "complex32"),
    named(34, "hifloat8", "DT_HIFLOAT8", "hifloat8_t"),
    named(35, "float8_e5m2", "DT_FLOAT8_E5M2", "fp8_e5m2_t"),
    named(36, "float8_e4m3fn", "DT_FLOAT8_E4M3FN", "fp8_e4m3fn_t"),
    named(37, "float8_e8m0", "DT_FLOAT8_E8M0", "fp8_e8m0_t"),
    named(40, "float4_e2m1", "DT_FLOAT4_E2M1", "fp4x2_e2m1_t"),
    named(41, "float4_e1m2", "DT_FLOAT4_E1M2", "fp4x2_e1m2_t"),
];

/// The constant of each is its name after `FORMAT_`.
pub const FORMATS: &[(u32, &str)] = &[
    (0, "NCHW"),
    (1, "NHWC"),
    (ND, "ND"),
    (3, "NC1HWC0"),
    (4, "FRACTAL_Z"),
    (16, "HWCN"),
    (27, "NDHWC"),
    (29, "FRACTAL_NZ"),
    (30, "NCDHW"),
    (31, "DHWCN"),
    (32, "NDC1HWC0"),
    (33, "FRACTAL_Z_3D"),
    (35, "NC"),
    (47, "NCL"),
    (50, "FRACTAL_NZ_C0_16"),
    (51, "FRACTAL_NZ_C0_32"),
];

pub fn of(number: u32) -> Option<&'static Type> {
    TYPES.iter().find(|known| known.number == number)
}

/// By any of its names, in any letter case.
pub fn find(name: &str) -> Option<&'static Type> {
    let name = name.to_lowercase();
    let name = name.strip_prefix("fp").map_or(name.clone(), |bits| format!("float{bits}"));
    let is_named = |known: &&Type| {
        [known.name, known.constant, &known.constant[3..], known.in_kernel]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(&name))
    };
    TYPES.iter().find(is_named)
}

pub fn type_name(number: u32) -> String {
    of(number).map_or_else(|| format!("type {}", number as i32), |known| known.name.to_owned())
}

pub fn find_format(name: &str) -> Option<u32> {
    FORMATS.iter().find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|&(number, _)| number)
}

pub fn format_name(number: u32) -> String {
    let known = FORMATS.iter().find(|&&(known, _)| known == number);
    known.map_or_else(|| format!("format {}", number as i32), |(_, name)| (*name).to_owned())
}

/// `float16`, or `int8 FRACTAL_NZ`.
pub fn show((element, format): (u32, u32)) -> String {
    if format == ND { type_name(element) } else { format!("{} {}", type_name(element), format_name(format)) }
}
