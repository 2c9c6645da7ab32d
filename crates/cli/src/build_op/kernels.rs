//! An operator's kernels, for each combination of types and each tiling key.
//!
//! A binary is named by its preprocessed text. So combinations and SoCs that make no difference to the source share one,
//! and a header's change that does not reach a kernel does not compile it again.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use input::operator::package::{FORMAT, Index, KernelEntry, Listing, Need};
use input::operator::{Config, Definition, types};

use super::described::refuse;
use super::jobs::{self, Job, Workshop};
use super::package::place;
use crate::output::counted;
use crate::sdk::SdkTree;

/// One combination of one operator.
pub struct Variant<'a> {
    pub definition: &'a Definition,
    pub config: &'a Config,
    pub combination: Vec<(u32, u32)>,
    pub source: PathBuf,
    /// What `tiling_header` has written.
    pub header: PathBuf,
    pub flags: Vec<OsString>,
    /// Empty for all.
    pub keys: &'a [u64],
}

/// A fat binary, and the keys that it has.
type Part = (PathBuf, Vec<u64>);

impl Variant<'_> {
    fn function(&self) -> String {
        self.definition.kernel_function(self.config)
    }

    fn macros(&self) -> Vec<String> {
        let mut macros = Vec::new();
        for (index, (parameter, &(element, format))) in self.config.parameters().zip(&self.combination).enumerate() {
            let is_in_place = self.config.inputs.iter().take(index).any(|input| input.name == parameter.name);
            let name = parameter.name.to_uppercase() + if is_in_place { "_REF" } else { "" };
            macros.extend(types::of(element).map(|known| format!("-DDTYPE_{name}={}", known.in_kernel)));
            macros.extend([format!("-DORIG_DTYPE_{name}={element}"), format!("-DFORMAT_{name}={format}")]);
        }
        macros
    }

    fn arguments(&self, key: Option<u64>) -> Vec<OsString> {
        let own = [format!("--operator={}", self.function()), "-DHAVE_WORKSPACE".into(), "-DHAVE_TILING".into()];
        let macros = self.macros().into_iter().chain(key.map(|key| format!("-DTILING_KEY_VAR={key}UL")));
        let mut arguments: Vec<OsString> = own.into_iter().chain(macros).map(Into::into).collect();
        arguments.extend(["-include".into(), self.header.clone().into()]);
        arguments.extend(self.flags.iter().cloned().chain(["-xasc".into(), self.source.clone().into()]));
        arguments
    }

    /// With `key`, the source is read as that key's own compilation sees it.
    fn listing(&self, key: Option<u64>, bisheng: &Path, workshop: &Workshop) -> Job {
        let (mut command, arguments) = (Command::new(bisheng), self.arguments(key));
        let output = workshop.path(&format!("{}.json", jobs::hash(&arguments)));
        command.args(arguments).arg("--list-keys").arg("-o").arg(&output);
        Job { inputs: vec![bisheng.to_owned()], ..Job::new(None, command, output) }
    }

    fn compilation(&self, key: Option<u64>, keys: &[u64], digest: u64, sdk: &SdkTree, workshop: &Workshop) -> Job {
        let bisheng = sdk.path("bin/bisheng");
        let tools = [&bisheng, &sdk.path("lib64/libnpushim_device.a")].map(|path| jobs::identity(path));
        let name = jobs::hash((digest, keys, &self.flags, self.function(), tools, jobs::compiler()));
        let (mut command, output) = (Command::new(bisheng), workshop.path(&format!("{name}.o")));
        let listed = keys.iter().map(u64::to_string).collect::<Vec<_>>().join(",");
        command.args(self.arguments(key)).args([format!("--tiling-keys={listed}"), format!("--digest={digest}")]);
        command.args(["--cce-aicore-only", "-o"]).arg(&output);
        let mut types: Vec<_> = self.combination.iter().map(|&pair| types::show(pair)).collect();
        types.dedup();
        let types = types.join(", ");
        let keys = if let [key] = keys { format!("key {key}") } else { counted(keys.len(), "key") };
        let label = format!("compiling the kernel of {} for {types}: {keys}", self.definition.name);
        Job { is_named_by_content: true, ..Job::new(Some(label), command, output) }
    }

    fn keys_of(&self, listing: &Listing) -> Vec<u64> {
        let is_met = |need: &Need| {
            let given = self.combination.get(need.index + if need.is_output { self.config.inputs.len() } else { 0 });
            given.is_some_and(|&(element, format)| need.value == if need.is_format { format } else { element })
        };
        let keys = listing.keys.iter().filter(|(_, needs)| needs.iter().all(is_met)).map(|(&key, _)| key);
        keys.filter(|key| self.keys.is_empty() || self.keys.contains(key)).collect()
    }

    fn check_parameters(&self, listing: &Listing) -> Result<()> {
        let mut names: Vec<_> = self.config.parameters().map(|parameter| &*parameter.name).collect();
        names.extend(self.config.outputs.iter().any(|output| output.shape_depends_on_compute).then_some("the shapes"));
        names.extend(["workspace", "tiling"]);
        let (Listing { place, parameter_count: count, .. }, function) = (listing, self.function());
        let (own, names) = (names.len(), names.join(", "));
        let mistake =
            format!("{place}: error: {function} has {count} parameters, and the operator gives it {own}: {names}");
        refuse((*count != own).then_some(mistake).as_slice())
    }

    /// Puts the binaries and their index in `folder`. The first two are `NAME.o` and `NAME.json`.
    pub fn install(&self, parts: &[Part], folder: &Path, name: &str) -> Result<()> {
        let (operator, combination) = (self.definition.name.clone(), self.combination.clone());
        let mut index = Index { format: FORMAT, operator, combination, kernels: Vec::new() };
        fs::create_dir_all(folder)?;
        for (number, (binary, keys)) in parts.iter().enumerate() {
            let file = if number == 0 { format!("{name}.o") } else { format!("{name}_{number}.o") };
            place(binary, &folder.join(&file))?;
            let entry = |&key| KernelEntry { key, file: file.clone(), function: format!("{}_{key}", self.function()) };
            index.kernels.extend(keys.iter().map(entry));
        }
        jobs::write_if_changed(&folder.join(format!("{name}.json")), &serde_json::to_string_pretty(&index)?)
    }
}

fn list(jobs: Vec<Job>, workshop: &Workshop) -> Result<Vec<Listing>> {
    let outputs: Vec<_> = jobs.iter().map(|job| job.output.clone()).collect();
    workshop.run(jobs)?;
    outputs.iter().map(|path| Ok(serde_json::from_slice(&fs::read(path)?)?)).collect()
}

/// Gives the binaries of each variant.
pub fn build(variants: &[Variant], sdk: &SdkTree, workshop: &Workshop) -> Result<Vec<Vec<Part>>> {
    let bisheng = sdk.path("bin/bisheng");
    let listings = list(variants.iter().map(|variant| variant.listing(None, &bisheng, workshop)).collect(), workshop)?;
    let (mut planned, mut apart) = (Vec::new(), Vec::new());
    for (index, (variant, listing)) in variants.iter().zip(&listings).enumerate() {
        variant.check_parameters(listing)?;
        let keys = variant.keys_of(listing);
        if listing.is_each_key_apart {
            apart.extend(keys.into_iter().map(|key| (index, key)));
        } else if !keys.is_empty() {
            planned.push((index, variant.compilation(None, &keys, listing.digest, sdk, workshop), keys));
        }
    }
    let jobs = apart.iter().map(|&(index, key)| variants[index].listing(Some(key), &bisheng, workshop));
    for (&(index, key), listing) in apart.iter().zip(list(jobs.collect(), workshop)?) {
        planned.push((index, variants[index].compilation(Some(key), &[key], listing.digest, sdk, workshop), vec![key]));
    }
    ensure!(!planned.is_empty(), "no kernel has a tiling key that was asked for");

    let (mut parts, mut jobs) = (vec![Vec::new(); variants.len()], Vec::new());
    for (index, job, keys) in planned {
        parts[index].push((job.output.clone(), keys));
        jobs.push(job);
    }
    workshop.run(jobs).map(|()| parts)
}
