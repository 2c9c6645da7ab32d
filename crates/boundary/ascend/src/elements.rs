//! The one mapping between `aclDataType` and [`DType`].

use dtype::DType;

use crate::abi::aclDataType;

macro_rules! mapping {
    ($($number:ident = $dtype:ident),* $(,)?) => {
        /// `None` for `ACL_STRING`, `ACL_DT_UNDEFINED` and numbers that the vendor has not assigned.
        #[inline]
        pub const fn from_acl(number: aclDataType) -> Option<DType> {
            match number {
                $(aclDataType::$number => Some(DType::$dtype),)*
                _ => None,
            }
        }

        /// `None` for a type that ACL has no number for.
        pub const fn to_acl(dtype: DType) -> Option<aclDataType> {
            match dtype {
                $(DType::$dtype => Some(aclDataType::$number),)*
                DType::I128 => None,
            }
        }
    };
}

mapping! {
    ACL_BOOL = Bool,
    ACL_INT4 = I4,
    ACL_INT8 = I8,
    ACL_INT16 = I16,
    ACL_INT32 = I32,
    ACL_INT64 = I64,
    ACL_UINT1 = U1,
    ACL_UINT8 = U8,
    ACL_UINT16 = U16,
    ACL_UINT32 = U32,
    ACL_UINT64 = U64,
    ACL_FLOAT4_E1M2 = F4E1M2,
    ACL_FLOAT4_E2M1 = F4E2M1,
    ACL_FLOAT6_E2M3 = F6E2M3,
    ACL_FLOAT6_E3M2 = F6E3M2,
    ACL_HIFLOAT8 = HiF8,
    ACL_FLOAT8_E4M3FN = F8E4M3,
    ACL_FLOAT8_E5M2 = F8E5M2,
    ACL_FLOAT8_E8M0 = F8E8M0,
    ACL_FLOAT16 = F16,
    ACL_BF16 = Bf16,
    ACL_FLOAT = F32,
    ACL_DOUBLE = F64,
    ACL_COMPLEX32 = Complex32,
    ACL_COMPLEX64 = Complex64,
    ACL_COMPLEX128 = Complex128,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vendors_numbers_have_their_widths() {
        let widths = [(0, 32), (1, 16), (2, 8), (10, 64), (12, 8), (17, 128), (27, 16), (29, 4), (30, 1), (38, 6)];
        for (number, bits) in widths {
            assert_eq!(from_acl(aclDataType(number)).map(DType::bits), Some(bits), "aclDataType {number}");
        }
        for number in [-1, 5, 13, 42] {
            assert_eq!(from_acl(aclDataType(number)), None, "aclDataType {number}");
        }
    }
}
