//! The numbers of ONNX's fields and element types.

use dtype::DType;

pub mod model {
    pub const IR_VERSION: u32 = 1;
    pub const GRAPH: u32 = 7;
    pub const OPSET: u32 = 8;
    pub const TRAINING: u32 = 20;
    pub const FUNCTION: u32 = 25;
}

pub mod graph {
    pub const NODE: u32 = 1;
    pub const INITIALIZER: u32 = 5;
    pub const INPUT: u32 = 11;
    pub const OUTPUT: u32 = 12;
    pub const VALUE_INFO: u32 = 13;
    pub const SPARSE_INITIALIZER: u32 = 15;
}

pub mod node {
    pub const INPUT: u32 = 1;
    pub const OUTPUT: u32 = 2;
    pub const NAME: u32 = 3;
    pub const OP_TYPE: u32 = 4;
    pub const ATTRIBUTE: u32 = 5;
    pub const DOMAIN: u32 = 7;
}

pub mod tensor {
    pub const DIMS: u32 = 1;
    pub const DATA_TYPE: u32 = 2;
    pub const NAME: u32 = 8;
    pub const RAW_DATA: u32 = 9;
    pub const EXTERNAL_DATA: u32 = 13;
    pub const DATA_LOCATION: u32 = 14;
    /// Those that hold elements: floats, int32s, int64s, raw bytes, doubles and uint64s.
    pub const DATA: [u32; 6] = [4, 5, 7, RAW_DATA, 10, 11];
}

/// The messages that may hold a tensor, at any depth.
#[derive(Clone, Copy, PartialEq)]
pub enum Message {
    Function,
    Graph,
    Node,
    Attribute,
    SparseTensor,
    Tensor,
}

impl Message {
    /// What its field `number` is, if that is one of these.
    pub fn child(self, number: u32) -> Option<Self> {
        match (self, number) {
            (Self::Function, 7) | (Self::Graph, graph::NODE) => Some(Self::Node),
            (Self::Function, 11) | (Self::Node, node::ATTRIBUTE) => Some(Self::Attribute),
            (Self::Attribute, 6 | 11) => Some(Self::Graph),
            (Self::Graph, graph::SPARSE_INITIALIZER) | (Self::Attribute, 22 | 23) => Some(Self::SparseTensor),
            (Self::Graph, graph::INITIALIZER) | (Self::Attribute, 5 | 10) | (Self::SparseTensor, 1 | 2) => {
                Some(Self::Tensor)
            }
            _ => None,
        }
    }
}

const ELEMENTS: [(i64, DType); 17] = [
    (1, DType::F32),
    (2, DType::U8),
    (3, DType::I8),
    (4, DType::U16),
    (5, DType::I16),
    (6, DType::I32),
    (7, DType::I64),
    (9, DType::Bool),
    (10, DType::F16),
    (11, DType::F64),
    (12, DType::U32),
    (13, DType::U64),
    (14, DType::Complex64),
    (15, DType::Complex128),
    (16, DType::Bf16),
    (17, DType::F8E4M3),
    (19, DType::F8E5M2),
];

/// `None` for strings, and for some narrow types.
pub fn element_of(number: i64) -> Option<DType> {
    ELEMENTS.iter().find(|row| row.0 == number).map(|row| row.1)
}

pub fn number_of(element: DType) -> Option<i64> {
    ELEMENTS.iter().find(|row| row.1 == element).map(|row| row.0)
}
