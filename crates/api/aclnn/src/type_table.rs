//! Holds the rules of `#[takes]` against the table that was read from the vendor's sources. `#[operator]` writes a test
//! that calls this for each operator.

use machine::Product;
use ops::DType;

use crate::element_types::Card;
use crate::executor::Operator;

const TABLE: &str = include_str!("../../../../tests/conformance/aclnn/operator-types.tsv");

/// The types that the table says something about.
const TYPES: [(&str, DType); 15] = [
    ("BOOL", DType::Bool),
    ("INT8", DType::I8),
    ("UINT8", DType::U8),
    ("INT16", DType::I16),
    ("UINT16", DType::U16),
    ("INT32", DType::I32),
    ("UINT32", DType::U32),
    ("INT64", DType::I64),
    ("UINT64", DType::U64),
    ("FLOAT16", DType::F16),
    ("BF16", DType::Bf16),
    ("FLOAT", DType::F32),
    ("DOUBLE", DType::F64),
    ("COMPLEX64", DType::Complex64),
    ("COMPLEX128", DType::Complex128),
];

pub fn assert_agrees(operator: &Operator) {
    let mut lines = TABLE.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let heading = lines.next().unwrap();
    let column = |name: &str| heading.iter().position(|title| title.starts_with(name)).unwrap();
    let rows: Vec<_> = lines.filter(|row| row[0] == operator.name).collect();
    assert!(!rows.is_empty(), "the table lacks {}", operator.name);
    for row in &rows {
        let position = operator.parameters.iter().position(|parameter| parameter.name == row[1]).unwrap();
        let rules: Vec<_> = operator.types.iter().filter(|rule| rule.parameters >> position & 1 != 0).collect();
        assert_eq!(rules.len(), 1, "{} must have one rule", row[1]);
        // The first of them stands for the promoted type. A later one's row assumes that the first has a listed type.
        if rules[0].is_for_any && position as u32 > rules[0].parameters.trailing_zeros() {
            continue;
        }
        for product in Product::ALL {
            let listed = row[column(product.name)];
            for (name, dtype) in TYPES {
                let in_code = listed == "?" || listed.split(',').any(|listed| listed == name);
                let in_manual = row[column("manual")].split(' ').any(|word| word.strip_prefix('+') == Some(name));
                let is_taken = rules[0].types.contains(Card::of(product), dtype);
                assert_eq!(is_taken, in_code || in_manual && listed != "none", "{} {name} on {}", row[1], product.name);
            }
        }
    }
    for rule in operator.types.iter().filter(|rule| !rule.is_for_any) {
        for (position, parameter) in operator.parameters.iter().enumerate() {
            let has_row = rows.iter().any(|row| row[1] == parameter.name);
            assert!(has_row || rule.parameters >> position & 1 == 0, "the table has no list for {}", parameter.name);
        }
    }
}
