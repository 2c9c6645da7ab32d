//! `libdcmi.so`, through which monitors read the cards. It shows what `npu-smi` shows.

use std::ffi::{c_int, c_uint};

use ascend::hardware;
use ffi::{Code, process};
use machine::{Ascend, MIB};
use sim::memory::Ledger;

use crate::libraries::dcmi::Api;
use crate::prelude::*;

fn no_such(message: String) -> Rejection {
    Rejection::new(ACL_ERROR_RT_INVALID_DEVICEID, message)
}

/// The devices on a card.
fn chips(card: c_int) -> Reply<std::ops::Range<u32>> {
    let hardware = hardware()?;
    let cards = hardware.cards();
    ensure!((card as u32) < cards, no_such, "there is no card {card}: the machine has {cards}");
    Ok(hardware.chips(card as u32))
}

fn device(card: c_int, chip: c_int) -> Reply<u32> {
    chips(card)?.nth(chip as usize).ok_or_else(|| no_such(format!("card {card} has no chip {chip}")))
}

/// Stores a reading that all devices share.
fn reading<T>(card: c_int, chip: c_int, out: Out<T>, value: T) -> Reply {
    device(card, chip)?;
    out.required()?.set(value);
    Ok(())
}

/// It starts no simulator, so a program may still fork.
fn with_ledger<T>(read: impl FnOnce(&Ledger) -> T) -> Reply<T> {
    if let Some(runtime) = ascend::running_runtime() {
        return Ok(read(runtime.sim.memory.ledger));
    }
    let ledger = Ledger::open(process::machine()?.capacities(), process::options()?.run_ledger.as_deref());
    ledger.map(|ledger| read(&ledger)).map_err(|error| Rejection::because(Code::Setup, error.to_string()))
}

/// The used and the total MiB of a device.
fn memory(device: u32) -> Reply<[u64; 2]> {
    let (usage, idle) = (with_ledger(|ledger| ledger.usage(device))?, hardware()?.idle_use());
    Ok([usage.total - usage.free(), usage.total].map(|bytes| (bytes + idle) / MIB))
}

/// Checks that the machine has Ascend cards.
#[entry(dcmi)]
pub fn dcmi_init() -> Reply {
    hardware().map(drop)
}

/// The cards' ids.
#[entry(dcmi)]
pub fn dcmi_get_card_list(
    card_num: Out<c_int>,
    #[count(list_len)] card_list: OutArray<c_int>,
    list_len: c_int,
) -> Reply {
    let (count, out) = (hardware()?.cards() as c_int, card_num.required()?);
    ensure!(list_len >= count, invalid, "list_len is {list_len}, and the machine has {count} cards");
    card_list.required()?.set(&Vec::from_iter(0..count));
    out.set(count);
    Ok(())
}

/// As `dcmi_get_card_list`.
#[entry(dcmi)]
pub fn dcmi_get_card_num_list(
    card_num: Out<c_int>,
    #[count(list_len)] card_list: OutArray<c_int>,
    list_len: c_int,
) -> Reply {
    dcmi_get_card_list(card_num, card_list, list_len)
}

/// The chips on a card.
#[entry(dcmi)]
pub fn dcmi_get_device_num_in_card(card_id: c_int, device_num: Out<c_int>) -> Reply {
    device_num.required()?.set(chips(card_id)?.len() as c_int);
    Ok(())
}

/// The chips on a card, and -1 for the controller and the CPU that it lacks.
#[entry(dcmi)]
pub fn dcmi_get_device_id_in_card(
    card_id: c_int,
    device_id_max: Out<c_int>,
    mcu_id: Out<c_int>,
    cpu_id: Out<c_int>,
) -> Reply {
    let others = [mcu_id.required()?, cpu_id.required()?];
    dcmi_get_device_num_in_card(card_id, device_id_max)?;
    others.into_iter().for_each(|id| id.set(-1));
    Ok(())
}

/// The id by which the runtime knows a chip.
#[entry(dcmi)]
pub fn dcmi_get_device_logic_id(device_logic_id: Out<c_int>, card_id: c_int, device_id: c_int) -> Reply {
    device_logic_id.required()?.set(device(card_id, device_id)? as c_int);
    Ok(())
}

/// The reverse of `dcmi_get_device_logic_id`.
#[entry(dcmi)]
pub fn dcmi_get_card_id_device_id_from_logicid(
    card_id: Out<c_int>,
    device_id: Out<c_int>,
    device_logic_id: c_uint,
) -> Reply {
    let (hardware, card, chip) = (hardware()?, card_id.required()?, device_id.required()?);
    ensure!(device_logic_id < hardware.devices, no_such, "there is no device {device_logic_id}");
    card.set((device_logic_id / hardware.soc.product.chips_per_card) as c_int);
    chip.set((device_logic_id % hardware.soc.product.chips_per_card) as c_int);
    Ok(())
}

/// Always `NPU_TYPE`.
#[entry(dcmi)]
pub fn dcmi_get_device_type(card_id: c_int, device_id: c_int, device_type: Out<dcmi_unit_type>) -> Reply {
    reading(card_id, device_id, device_type, dcmi_unit_type::NPU_TYPE)
}

/// The chip's name, such as "910B3", and its AI cores.
#[entry(dcmi)]
pub fn dcmi_get_device_chip_info(card_id: c_int, device_id: c_int, chip_info: Out<dcmi_chip_info>) -> Reply {
    let soc = hardware()?.soc;
    let field = |text: &str| std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(0));
    let chip_name = field(soc.name.trim_start_matches("Ascend"));
    let info =
        dcmi_chip_info { chip_type: field("Ascend"), chip_name, chip_ver: field("V1"), aicore_cnt: soc.cube_cores };
    reading(card_id, device_id, chip_info, info)
}

/// Always 0, for a chip that is well.
#[entry(dcmi)]
pub fn dcmi_get_device_health(card_id: c_int, device_id: c_int, health: Out<c_uint>) -> Reply {
    reading(card_id, device_id, health, 0)
}

/// That of an idle card, in degrees Celsius.
#[entry(dcmi)]
pub fn dcmi_get_device_temperature(card_id: c_int, device_id: c_int, temperature: Out<c_int>) -> Reply {
    reading(card_id, device_id, temperature, Ascend::IDLE_CELSIUS)
}

/// That of an idle card, in tenths of a watt.
#[entry(dcmi)]
pub fn dcmi_get_device_power_info(card_id: c_int, device_id: c_int, power: Out<c_int>) -> Reply {
    reading(card_id, device_id, power, Ascend::IDLE_WATTS * 10)
}

/// The percentage of the memory that is used. Cores and buses are idle.
#[entry(dcmi)]
pub fn dcmi_get_device_utilization_rate(
    card_id: c_int,
    device_id: c_int,
    input_type: c_int,
    utilization_rate: Out<c_uint>,
) -> Reply {
    let [used, total] = memory(device(card_id, device_id)?)?;
    let rate = match input_type {
        DCMI_UTILIZATION_RATE_DDR | DCMI_UTILIZATION_RATE_HBM => (100 * used).checked_div(total).unwrap_or(0),
        2..=5 | DCMI_UTILIZATION_RATE_HBM_BANDWIDTH | DCMI_UTILIZATION_RATE_VECTORCORE => 0,
        _ => return Err(invalid(format!("input_type is {input_type}, not a DCMI_UTILIZATION_RATE_* value"))),
    };
    reading(card_id, device_id, utilization_rate, rate as c_uint)
}

/// The device's memory in MiB, with what the processes of this `npushim run` hold. The frequency is 0.
#[entry(dcmi)]
pub fn dcmi_get_device_hbm_info(card_id: c_int, device_id: c_int, hbm_info: Out<dcmi_hbm_info>) -> Reply {
    let [memory_usage, memory_size] = memory(device(card_id, device_id)?)?;
    let info = dcmi_hbm_info { memory_size, freq: 0, memory_usage, temp: Ascend::IDLE_CELSIUS, bandwith_util_rate: 0 };
    reading(card_id, device_id, hbm_info, info)
}

/// As `dcmi_get_device_hbm_info`.
#[entry(dcmi)]
pub fn dcmi_get_hbm_info(card_id: c_int, device_id: c_int, device_hbm_info: Out<dsmi_hbm_info_stru>) -> Reply {
    // SAFETY: the two types have the same fields.
    dcmi_get_device_hbm_info(card_id, device_id, unsafe { device_hbm_info.cast() })
}

/// The processes of this `npushim run` that hold memory on the device, with their bytes. `proc_info` has room for 32.
#[entry(dcmi)]
pub fn dcmi_get_device_resource_info(
    card_id: c_int,
    device_id: c_int,
    #[count(32)] proc_info: OutArray<dcmi_proc_mem_info>,
    proc_num: Out<c_int>,
) -> Reply {
    let (out, count, device) = (proc_info.required()?, proc_num.required()?, device(card_id, device_id)?);
    let users = with_ledger(|ledger| ledger.users(device))?.into_iter().take(MAX_PROC_NUM_IN_DEVICE as usize);
    let users: Vec<_> =
        users.map(|(pid, bytes)| dcmi_proc_mem_info { proc_id: pid as c_int, proc_mem_usage: bytes }).collect();
    out.set(&users);
    count.set(users.len() as c_int);
    Ok(())
}

#[entry(dcmi, unsupported)]
pub fn dcmi_get_device_frequency(
    card_id: c_int,
    device_id: c_int,
    input_type: dcmi_freq_type,
    frequency: *mut c_uint,
) -> Reply;

#[entry(dcmi, unsupported)]
pub fn dcmi_get_device_voltage(card_id: c_int, device_id: c_int, voltage: *mut c_uint) -> Reply;

#[entry(dcmi, unsupported)]
pub fn dcmi_get_device_pcie_info_v2(card_id: c_int, device_id: c_int, pcie_info: *mut dcmi_pcie_info_all) -> Reply;

#[entry(dcmi, unsupported)]
pub fn dcmi_get_affinity_cpu_info_by_device_id(
    card_id: c_int,
    device_id: c_int,
    affinity_cpu: *mut c_char,
    length: *mut c_int,
) -> Reply;
