//! One rule: `ACTION:TARGET,KEY=VALUE,...`.

use std::str::FromStr;
use std::time::Duration;

use input::{Pattern, Size, duration, quote};

use crate::fault::site::SiteId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// The call does nothing, and returns this status or its API's internal error.
    Fail(Option<i32>),
    /// The task that the call queues fails when it runs.
    Task(Option<i32>),
    /// The stream that the call queues on stops, for a time or for ever.
    Stall(Option<Duration>),
    /// The device is lost before the call.
    Lose,
    Kill,
    Delay(Duration),
    /// No allocation takes a device beyond this many bytes.
    Oom(u64),
}

/// Which of the matching calls a rule fires at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    Nth(u64),
    From(u64),
    Chance { probability: f64, seed: u64 },
}

#[derive(Clone, Debug, PartialEq)]
pub struct FaultRule {
    /// As the user wrote it.
    pub text: String,
    pub action: Action,
    pub function: Pattern,
    pub when: When,
    pub rank: Option<u32>,
    pub device: Option<u32>,
    /// Only calls from this site are occasions.
    pub site: Option<SiteId>,
}

/// Each action, and the keys that it takes besides those that all take.
const ACTIONS: [(&str, &[&str]); 7] = [
    ("fail", &["code", "site"]),
    ("task", &["code", "device"]),
    ("stall", &["for", "device"]),
    ("lose", &["device"]),
    ("kill", &[]),
    ("delay", &["for"]),
    ("oom", &["device"]),
];
const COMMON_KEYS: [&str; 5] = ["nth", "from", "chance", "seed", "rank"];

/// The `KEY=VALUE` pairs of a rule.
struct Keys<'a>(Vec<(String, &'a str)>);

impl<'a> Keys<'a> {
    fn read(action: &str, own: &[&str], pairs: impl Iterator<Item = &'a str>) -> Result<Self, String> {
        let mut keys = Self(Vec::new());
        for pair in pairs {
            let (key, value) = pair.split_once('=').ok_or_else(|| format!("{} is not KEY=VALUE", quote(pair)))?;
            let key = key.trim().to_ascii_lowercase();
            let known = [own, &COMMON_KEYS].concat();
            if !known.contains(&key.as_str()) {
                return Err(format!("{action} takes no {}; its keys are {}", quote(&key), known.join(", ")));
            }
            if keys.0.iter().any(|(earlier, _)| *earlier == key) {
                return Err(format!("{key} is given twice"));
            }
            keys.0.push((key, value.trim()));
        }
        Ok(keys)
    }

    fn get<T>(&self, key: &str, wanted: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, String> {
        let value = self.0.iter().find(|(given, _)| given == key).map(|&(_, value)| value);
        value.map(|value| parse(value).ok_or_else(|| format!("{key} is {}, not {wanted}", quote(value)))).transpose()
    }

    fn number<T: FromStr>(&self, key: &str) -> Result<Option<T>, String> {
        self.get(key, "a whole number", |text| text.parse().ok())
    }

    fn when(&self) -> Result<When, String> {
        let count = |key| self.get(key, "a count from 1", |text| text.parse().ok().filter(|&count: &u64| count > 0));
        let chance = self.get("chance", "above 0 and at most 1, as in 0.05 or 5%", probability)?;
        match (count("nth")?, count("from")?, chance, self.number("seed")?) {
            (None, from, None, None) => Ok(When::From(from.unwrap_or(1))),
            (Some(nth), None, None, None) => Ok(When::Nth(nth)),
            (None, None, Some(probability), seed) => Ok(When::Chance { probability, seed: seed.unwrap_or(0) }),
            (_, _, None, Some(_)) => Err("a seed needs a chance".to_owned()),
            _ => Err("give only one of nth, from and chance".to_owned()),
        }
    }
}

fn probability(text: &str) -> Option<f64> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    Some(number.trim().parse::<f64>().ok()? / whole).filter(|&share| share > 0.0 && share <= 1.0)
}

fn status(text: &str) -> Option<i32> {
    let hexadecimal = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    let number = hexadecimal.map_or_else(|| text.parse::<i64>(), |digits| i64::from_str_radix(digits, 16)).ok()?;
    i32::try_from(number).ok().or(u32::try_from(number).ok().map(|number| number as i32)).filter(|&number| number != 0)
}

impl FromStr for FaultRule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (action, rest) = text.split_once(':').ok_or("write ACTION:TARGET, as in fail:aclrtMalloc,nth=2")?;
        let known = ACTIONS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(action.trim()));
        let names = || ACTIONS.map(|(name, _)| name).join(", ");
        let (name, own) =
            known.ok_or_else(|| format!("{} is not an action; the actions are {}", quote(action), names()))?;
        let mut parts = rest.split(',').map(str::trim);
        let target = parts.next().unwrap_or_default();
        let keys = Keys::read(name, own, parts.filter(|part| !part.is_empty()))?;
        let code = keys.get("code", "a status other than 0", status)?;
        let time = keys.get("for", "a time with a unit, as in 500ms or 2s", duration::parse)?;
        let action = match name {
            "fail" => Action::Fail(code),
            "task" => Action::Task(code),
            "stall" => Action::Stall(time),
            "lose" => Action::Lose,
            "kill" => Action::Kill,
            "delay" => Action::Delay(time.ok_or("delay needs a time, as in for=2s")?),
            _ => Action::Oom(
                Size::parse(target).ok_or_else(|| format!("{} is not a size, such as 512MiB", quote(target)))?.0,
            ),
        };
        let function = if matches!(action, Action::Oom(_)) { "*" } else { target };
        if function.is_empty() || !function.chars().all(|c| c.is_ascii_alphanumeric() || "_*".contains(c)) {
            return Err(format!("{} is not a function's name; a comma comes before each KEY=VALUE", quote(function)));
        }
        Ok(Self {
            text: text.to_owned(),
            action,
            function: Pattern::new(function),
            when: keys.when()?,
            rank: keys.number("rank")?,
            device: keys.number("device")?,
            site: keys.get("site", "a site as `npushim sweep` prints it", |text| text.parse().ok())?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_read_as_documented() {
        let table = [
            ("fail:aclrtMalloc,nth=3,code=207001", Action::Fail(Some(207_001)), When::Nth(3)),
            ("Task : acl* , CODE = 0x10,", Action::Task(Some(16)), When::From(1)),
            ("stall:*,for=1.5 s,from=2", Action::Stall(Some(Duration::from_millis(1500))), When::From(2)),
            ("oom:1.5GiB,chance=5%,seed=7", Action::Oom(3 << 29), When::Chance { probability: 0.05, seed: 7 }),
        ];
        for (text, action, when) in table {
            assert_eq!(text.parse().map(|rule: FaultRule| (rule.action, rule.when)), Ok((action, when)));
        }
    }

    #[test]
    fn mistakes_are_named() {
        let table = [
            ("aclrtMalloc", "write ACTION:TARGET"),
            ("crash:aclInit", "the actions are fail, task"),
            ("fail:", "not a function's name"),
            ("fail:aclInit:nth=1", "a comma comes before"),
            ("fail:aclInit,3", "not KEY=VALUE"),
            ("fail:aclInit,nth=0", "not a count from 1"),
            ("fail:aclInit,nth=1,nth=2", "given twice"),
            ("fail:aclInit,nth=1,from=2", "only one of"),
            ("fail:aclInit,seed=1", "needs a chance"),
            ("fail:aclInit,chance=nan", "above 0"),
            ("fail:aclInit,code=0", "other than 0"),
            ("fail:aclInit,for=1s", "takes no \"for\""),
            ("delay:aclInit", "needs a time"),
            ("delay:aclInit,for=5", "with a unit"),
            ("delay:aclInit,for=-1s", "with a unit"),
            ("fail:acl?nit", "not a function's name"),
            ("oom:lots", "not a size"),
            ("oom:1.5", "not a size"),
        ];
        for (text, part) in table {
            let error = text.parse::<FaultRule>().unwrap_err();
            assert!(error.contains(part), "{text}: {error}");
        }
    }
}
