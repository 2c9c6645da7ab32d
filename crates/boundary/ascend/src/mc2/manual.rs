//! The rules of the vendor's manual. Its code enforces few of them, and working operators break some.

use input::name::list;
use machine::{Product, Soc};

use crate::abi::hccl::HcclCMDType;
use crate::mc2::blob::{CcBlob, InitBlob};
use crate::mc2::names::{op, quoted};
use crate::mc2::products::{ALL_REDUCE, BATCH_WRITE, Mc2Rules, OpRule, REDUCE_SCATTER, StepSize, TypePairs};

/// The highest `reduceType`: MIN.
pub const MAX_REDUCE_TYPE: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Product,
    OpType,
    StringLength,
    AlgConfig,
    ReduceType,
    DataTypes,
    CommEngine,
    /// The product has the engine, and this SoC does not.
    SocEngine,
    StepSize,
    SkipLocalRankCopy,
    SkipBufferWindowCopy,
    Queues,
}

#[derive(Debug)]
pub struct Breach {
    pub rule: Rule,
    /// Names the setting, the product and the allowed values.
    pub message: String,
}

/// The settings that the manual speaks of.
pub struct Configuration {
    pub init: InitBlob,
    pub task: CcBlob,
    /// Of the group name and of the algorithm string, as given: a blob holds only their start.
    pub lengths: [usize; 2],
}

pub fn has_mc2(product: &Product) -> bool {
    Mc2Rules::of(product).is_some()
}

/// Whether `SetStepSize` succeeds.
pub fn takes_step_size(product: &Product) -> bool {
    Mc2Rules::of(product).is_some_and(|rules| rules.step_size != StepSize::Refused)
}

/// Every rule that `configuration` breaks on the SoC of that name.
pub fn breaches(soc_name: &str, configuration: &Configuration) -> Vec<Breach> {
    let Some(rules) = Soc::find(soc_name).and_then(|soc| Mc2Rules::of(soc.product)) else {
        let message = format!("the manual does not allow MC2 tiling on {soc_name}; allowed: {}", Mc2Rules::titles());
        return vec![Breach { rule: Rule::Product, message }];
    };
    let task = &configuration.task;
    let op_rule = rules.ops.iter().find(|rule| rule.op == task.op);
    let verdicts = [
        (Rule::OpType, op_rule.is_none().then(|| op_type(rules, task))),
        (Rule::StringLength, string_length("groupName", configuration.lengths[0])),
        (Rule::StringLength, string_length("algConfig", configuration.lengths[1])),
        (Rule::AlgConfig, op_rule.and_then(|rule| alg_config(rule, configuration))),
        (Rule::ReduceType, reduce_type(task)),
        (Rule::DataTypes, op_rule.and_then(|rule| data_types(rule, task))),
        (Rule::CommEngine, comm_engine(rules, task)),
        (Rule::SocEngine, soc_engine(rules, soc_name, task)),
        (Rule::StepSize, step_size(rules, task)),
        (
            Rule::SkipLocalRankCopy,
            skip("skipLocalRankCopy", task.skip_local_rank_copy, 1, rules.skip_local_rank_copy, task),
        ),
        (
            Rule::SkipBufferWindowCopy,
            skip("skipBufferWindowCopy", task.skip_buffer_window_copy, 2, rules.skip_buffer_window_copy, task),
        ),
        (Rule::Queues, rules.max_queues.and_then(|most| queues(most, configuration))),
    ];
    let breach = |(rule, verdict): (Rule, Option<String>)| {
        Some(Breach { rule, message: format!("on {} the manual does not allow {}", rules.product.title, verdict?) })
    };
    verdicts.into_iter().filter_map(breach).collect()
}

fn op_type(rules: &Mc2Rules, task: &CcBlob) -> String {
    format!("opType {}; allowed: {}", op(task.op), list(rules.ops.iter().map(|rule| op(rule.op))))
}

fn string_length(name: &str, length: usize) -> Option<String> {
    let most = CcBlob::TEXT_SIZE;
    (length > most).then(|| format!("{name} to have {length} bytes; allowed: {most}, of which {} work", most - 1))
}

fn alg_config(rule: &OpRule, Configuration { task, lengths, .. }: &Configuration) -> Option<String> {
    let wanted = rule.alg_config.filter(|wanted| wanted.as_bytes() != task.alg_config || wanted.len() != lengths[1])?;
    Some(format!("algConfig {} for opType {}; allowed: {}", quoted(&task.alg_config), op(task.op), quoted(wanted)))
}

fn reduce_type(task: &CcBlob) -> Option<String> {
    ([ALL_REDUCE, REDUCE_SCATTER].contains(&task.op) && task.reduce_type > MAX_REDUCE_TYPE)
        .then(|| format!("reduceType {}; allowed: 0 (SUM), 1 (PROD), 2 (MAX), 3 (MIN)", task.reduce_type))
}

fn data_types(rule: &OpRule, task: &CcBlob) -> Option<String> {
    TypePairs::refuse(rule.types, task.src_type, task.dst_type)
        .map(|types| format!("opType {} to take {types}", op(task.op)))
}

fn comm_engine(rules: &Mc2Rules, task: &CcBlob) -> Option<String> {
    (!rules.engines.contains(&task.comm_engine))
        .then(|| format!("commEngine {}; allowed: {}", task.comm_engine, list(rules.engines)))
}

fn soc_engine(rules: &Mc2Rules, soc_name: &str, task: &CcBlob) -> Option<String> {
    let lacks = |engine: u8| rules.missing_engines.iter().any(|&(name, it)| it == engine && soc_name.starts_with(name));
    lacks(task.comm_engine).then(|| {
        let allowed = list(rules.engines.iter().filter(|&&engine| !lacks(engine)));
        format!("commEngine {} with {soc_name}; allowed: {allowed}", task.comm_engine)
    })
}

fn step_size(rules: &Mc2Rules, task: &CcBlob) -> Option<String> {
    (task.step_size != 0 && rules.step_size != StepSize::Supported)
        .then(|| format!("stepSize {}; allowed: 0", task.step_size))
}

fn skip(name: &str, value: u8, restricted: u8, ops: Option<&[HcclCMDType]>, task: &CcBlob) -> Option<String> {
    let ops = ops.filter(|ops| value == restricted && !ops.contains(&task.op))?;
    Some(format!("{name} {value} for opType {}; allowed: opType {}", op(task.op), list(ops.iter().copied().map(op))))
}

fn queues(most: u32, Configuration { init, task, .. }: &Configuration) -> Option<String> {
    let queues = init.queue_num;
    let blocks = init.comm_block_num;
    let count = u32::from(queues) * u32::from(blocks);
    (count > if task.op == BATCH_WRITE { most } else { 0 }).then(|| {
        let given = op(task.op);
        let allowed = op(BATCH_WRITE);
        format!(
            "queueNum {queues} with commBlockNum {blocks} for opType {given}; \
             allowed: a product of at most {most}, for opType {allowed}"
        )
    })
}
