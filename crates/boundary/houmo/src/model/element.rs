//! The element types that TCIM has, and what it calls them.

use dtype::DType;

/// In the order of the vendor's numbers, from 0.
pub const ALL: [DType; 8] =
    [DType::I8, DType::U8, DType::I16, DType::U16, DType::I32, DType::U32, DType::F16, DType::F32];

/// The type that stands for `element` in a compiled model.
pub fn nearest(element: DType) -> DType {
    match element {
        DType::Bool => DType::U8,
        DType::I64 => DType::I32,
        DType::U64 => DType::U32,
        DType::Bf16 | DType::F64 => DType::F32,
        other => other,
    }
}

/// The vendor's name, such as `FLOAT16`.
pub fn name(element: DType) -> String {
    if element.is_float() { format!("FLOAT{}", element.bits()) } else { element.name().to_uppercase() }
}
