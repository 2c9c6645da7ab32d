//! The command line of `npushim build-op`, and its steps in order.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf, absolute};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use input::Pattern;
use input::operator::package::{API_LIBRARY, PATH_VARIABLE, TILING_LIBRARY, UNITS, kernel_folder};
use input::operator::{Config, Definition, types};

use super::described::{Described, refuse};
use super::host::{self, Library};
use super::jobs::Workshop;
use super::kernels::{self, Variant};
use super::package::{self, Draft, place};
use super::{api, tiling_header};
use crate::output::say;
use crate::sdk::SdkTree;

const AFTER_HELP: &str = "\
It writes OUT/vendors/customize, and keeps what makes the next build quick in OUT/.npushim-build.

Examples:
  npushim build-op add_custom --out build
  export ASCEND_CUSTOM_OPP_PATH=$PWD/build/vendors/customize
  npushim build-op ops --out build --op RmsNorm --soc atlas-a3 --type x=bf16 -I common/include";

/// Build the custom operators of DIR/op_host and DIR/op_kernel into a package
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct BuildOp {
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    #[arg(long, value_name = "OUT")]
    out: PathBuf,
    /// The package's name
    #[arg(long, value_name = "NAME", default_value = "customize", value_parser = word)]
    vendor: String,
    /// How many compilers run at once [default: one for each CPU]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Show each command
    #[arg(short, long)]
    verbose: bool,
    /// For npushim_add_operators, since a program can link only one library of each soname
    #[arg(long, hide = true, default_value = "libcust_opapi.so")]
    soname: String,
    /// Also write a .run file that installs the package
    #[arg(long, value_name = "FILE")]
    installer: Option<PathBuf>,

    /// Only this operator
    #[arg(long = "op", value_name = "TYPE", help_heading = "Building less")]
    operators: Vec<String>,
    /// Only for atlas-a2 (ascend910b) or atlas-a3 (ascend910_93)
    #[arg(long = "soc", value_name = "SOC", value_parser = unit, help_heading = "Building less")]
    units: Vec<&'static str>,
    /// Only the combinations in which an input or output has this type, such as x=float16
    #[arg(long = "type", value_name = "NAME=TYPE", value_parser = typed, help_heading = "Building less")]
    types: Vec<(String, u32)>,
    /// Only these tiling keys
    #[arg(long = "key", value_name = "KEY", value_delimiter = ',', help_heading = "Building less")]
    keys: Vec<u64>,
    /// Leave out the sources whose paths below op_host match; * stands for any characters
    #[arg(long, value_name = "PATTERN", help_heading = "Building less")]
    exclude: Vec<String>,

    /// Look for headers there too
    #[arg(short = 'I', value_name = "DIR", help_heading = "Compiling")]
    includes: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = "Compiling")]
    macros: Vec<String>,
    /// An option for compiling and linking host code
    #[arg(long = "host-flag", value_name = "FLAG", allow_hyphen_values = true, help_heading = "Compiling")]
    host_flags: Vec<OsString>,
    /// An option for bisheng: for every kernel, or for one operator's
    #[arg(long = "kernel-flag", value_name = "[TYPE=]FLAG", allow_hyphen_values = true, help_heading = "Compiling")]
    kernel_flags: Vec<String>,
    /// One more source of host code
    #[arg(long = "host-source", value_name = "FILE", help_heading = "Compiling")]
    host_sources: Vec<PathBuf>,
    /// An operator's kernel is this file, or is below this folder
    #[arg(long = "kernel", value_name = "[TYPE=]PATH", help_heading = "Compiling")]
    kernels: Vec<String>,
    /// What the generated functions and files start with, such as aclnnInner
    #[arg(long, value_name = "WORD", default_value = "aclnn", value_parser = word, help_heading = "Compiling")]
    prefix: String,
    /// A wrapper of the generated functions, or its header
    #[arg(long = "api-source", value_name = "FILE", help_heading = "Compiling")]
    api_sources: Vec<PathBuf>,

    /// The npu_op_ functions of CMake compile the host code themselves, and name its headers with --api-source
    #[arg(long, hide = true, num_args = 2, value_names = ["TILING", "API"])]
    libraries: Vec<PathBuf>,
}

pub fn word(text: &str) -> Result<String, &'static str> {
    let is_plain = text.starts_with(|it: char| it.is_ascii_alphanumeric())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it));
    is_plain.then(|| text.to_owned()).ok_or("use letters, digits, _ and -")
}

/// Of a unit, a product or a SoC. `Ascend910B` is a first-generation chip, but the unit of the same name is meant.
pub fn unit(text: &str) -> Result<&'static str, &'static str> {
    let product = machine::Soc::find(text).map_or(text, |soc| soc.product.name);
    let found = UNITS.iter().find(|(unit, own)| unit.eq_ignore_ascii_case(text) || *own == product);
    found.map(|&(unit, _)| unit).ok_or("kernels run on atlas-a2 (ascend910b) and atlas-a3 (ascend910_93) only")
}

fn typed(text: &str) -> Result<(String, u32), String> {
    let (name, element) = text.split_once('=').ok_or("write it as x=float16")?;
    let names = || types::TYPES.iter().map(|known| known.name).collect::<Vec<_>>().join(", ");
    Ok((name.to_owned(), types::find(element).ok_or_else(|| format!("the types are {}", names()))?.number))
}

/// The values for all operators, and those for this one.
fn meant_for<'a>(values: &'a [String], operator: &'a str) -> impl DoubleEndedIterator<Item = &'a str> {
    values.iter().filter_map(move |value| match value.split_once('=').filter(|(name, _)| word(name).is_ok()) {
        Some((name, value)) => (name == operator).then_some(value),
        None => Some(value),
    })
}

/// The first file of the kernel's name, in the last of `places` that has one.
pub fn find_kernel(definition: &Definition, config: &Config, places: &[PathBuf]) -> Result<PathBuf> {
    let stem = definition.kernel_file(config);
    let names = ["cpp", "asc", "cce", "cc"].map(|end| format!("{stem}.{end}"));
    for place in places.iter().rev().filter(|place| place.exists()) {
        if place.is_file() {
            return Ok(place.clone());
        }
        let files = host::files_below(place)?;
        let mut names = names.iter().cloned().chain([format!("{stem}_kernel.cpp")]);
        if let Some(file) = names.find_map(|name| files.iter().find(|file| file.ends_with(&name))) {
            return Ok(file.clone());
        }
    }
    let Definition { name, place, .. } = definition;
    refuse(&[format!(
        "{place}: error: {name} has no kernel {stem}.cpp in {places:?}; name it with --kernel {name}=FILE"
    )])
    .map(|()| PathBuf::new())
}

/// The function has the operator's parameters, and the kernel the config's, which come after those.
fn check_parameters(Definition { name, place, inputs, outputs, .. }: &Definition, config: &Config) -> Result<()> {
    let added = config.inputs.iter().skip(inputs.len()).chain(config.outputs.iter().skip(outputs.len()));
    let unit = &config.unit;
    let mistakes =
        added.map(|it| format!("{place}: error: the config for {unit} has {:?}, and {name} has not", it.name));
    refuse(&mistakes.collect::<Vec<_>>())
}

impl BuildOp {
    /// For host code and kernels alike.
    fn common_flags(&self, root: &Path, own: [&str; 2]) -> Result<Vec<OsString>> {
        let mut flags: Vec<OsString> = self.macros.iter().map(|name| format!("-D{name}").into()).collect();
        for folder in [root.join(own[0])].iter().chain(&self.includes).chain([&root.join(own[1]), &root.to_owned()]) {
            flags.extend(["-I".into(), absolute(folder)?.into()]);
        }
        Ok(flags)
    }

    fn host_flags(&self, root: &Path) -> Result<Vec<OsString>> {
        Ok([self.common_flags(root, ["op_host", "op_kernel"])?, self.host_flags.clone()].concat())
    }

    fn build_tiling(&self, root: &Path, sdk: &SdkTree, workshop: &Workshop) -> Result<PathBuf> {
        let folder = root.join("op_host");
        // Wrappers need the generated headers, and most of them an API that npushim lacks.
        let excluded: Vec<_> = self.exclude.iter().map(String::as_str).chain(["*op_api/*"]).map(Pattern::new).collect();
        let is_wanted = |path: &PathBuf| {
            let name = path.strip_prefix(&folder).unwrap_or(path).to_string_lossy();
            host::is_cpp(path) && !excluded.iter().any(|pattern| pattern.matches(&name))
        };
        let mut sources: Vec<_> = host::files_below(&folder)?.into_iter().filter(is_wanted).collect();
        for source in &self.host_sources {
            let source = source.canonicalize().with_context(|| format!("cannot read {source:?}"))?;
            sources.extend(Some(source).filter(|source| !sources.contains(source)));
        }
        ensure!(!sources.is_empty(), "{folder:?} has no C++ source");
        let links = &["-ltiling_api", "-ldl", "-pthread"];
        Library { name: TILING_LIBRARY, sources: &sources, flags: &self.host_flags(root)?, links }.build(sdk, workshop)
    }

    /// Gives the library and its headers.
    fn build_api(
        &self,
        root: &Path,
        operators: &[&Definition],
        sdk: &SdkTree,
        workshop: &Workshop,
    ) -> Result<(PathBuf, Vec<PathBuf>)> {
        let mut files = self.api_sources.iter().map(absolute).collect::<Result<Vec<_>, _>>()?;
        if let [_, library] = &self.libraries[..] {
            return Ok((library.clone(), files));
        }
        for definition in operators {
            for (name, text) in api::generate(definition, &self.prefix)? {
                files.push(workshop.write(&name, &text)?);
            }
        }
        let (sources, headers): (Vec<_>, _) = files.into_iter().partition(|path| host::is_cpp(path));
        let flags = [self.host_flags(root)?, vec!["-I".into(), workshop.path("").into()]].concat();
        let links = &["-lnnopbase", "-lascendcl", "-ltiling_api", "-ldl"];
        Ok((Library { name: &self.soname, sources: &sources, flags: &flags, links }.build(sdk, workshop)?, headers))
    }

    fn configs<'a>(&self, definition: &'a Definition) -> Vec<&'a Config> {
        let units = UNITS.iter().filter(|(unit, _)| self.units.is_empty() || self.units.contains(unit));
        units.filter_map(|(unit, _)| definition.config(unit)).collect()
    }

    /// The operators to build. Of a project for several chips, those for other chips are left out.
    fn choose<'a>(&self, described: &'a Described) -> Result<Vec<&'a Definition>> {
        let names: Vec<_> = described.operators.iter().map(|definition| &*definition.name).collect();
        for name in &self.operators {
            ensure!(names.contains(&&**name), "op_host does not define {name:?}; it has {}", names.join(", "));
        }
        let typed = self.kernel_flags.iter().chain(&self.kernels).filter_map(|value| value.split_once('='));
        // A CMake project may have options for operators that it leaves out of this build.
        for (name, _) in typed.filter(|(name, _)| word(name).is_ok() && self.libraries.is_empty()) {
            ensure!(names.contains(&name), "an option is for {name:?}, and op_host has {}", names.join(", "));
        }
        let asked =
            described.operators.iter().filter(|it| self.operators.is_empty() || self.operators.contains(&it.name));
        let (chosen, others): (Vec<_>, Vec<_>) = asked.partition(|definition| !self.configs(definition).is_empty());
        let units =
            if self.units.is_empty() { UNITS.map(|(unit, _)| unit).join(" or ") } else { self.units.join(" or ") };
        let lacks = |it: &Definition, level| format!("{}: {level}: {} has no AddConfig for {units}", it.place, it.name);
        if chosen.is_empty() || !self.operators.is_empty() {
            refuse(&others.iter().map(|it| lacks(it, "error")).collect::<Vec<_>>())?;
        }
        others.iter().for_each(|it| eprintln!("{}, and is left out", lacks(it, "warning")));
        let untiled = chosen.iter().filter(|it| !it.has_tiling).map(|Definition { place, name, .. }| {
            format!("{place}: error: {name} has no tiling function; give one to AICore().SetTiling or IMPL_OP_OPTILING")
        });
        refuse(&untiled.collect::<Vec<_>>())?;
        for definition in &chosen {
            self.configs(definition).into_iter().try_for_each(|config| check_parameters(definition, config))?;
        }
        for (name, _) in &self.types {
            let is_known = chosen.iter().flat_map(|it| it.inputs.iter().chain(&it.outputs)).any(|it| it.name == *name);
            ensure!(is_known, "--type names {name:?}, and no operator has such an input or output");
        }
        Ok(chosen)
    }

    fn variants<'a>(&'a self, root: &Path, definition: &'a Definition, header: &Path) -> Result<Vec<Variant<'a>>> {
        let (name, mut variants) = (&definition.name, Vec::<Variant>::new());
        let mut places = vec![root.join("op_kernel")];
        for given in meant_for(&self.kernels, name) {
            places.push(Path::new(given).canonicalize().with_context(|| format!("cannot read {given:?}"))?);
        }
        let mut flags = self.common_flags(root, ["op_kernel", "op_host"])?;
        flags.extend(meant_for(&self.kernel_flags, name).map(Into::into));
        for config in self.configs(definition) {
            let (source, mut combinations) = (find_kernel(definition, config, &places)?, config.combinations());
            combinations.sort();
            combinations.dedup();
            combinations.retain(|combination| {
                config.parameters().zip(combination).all(|(parameter, (element, _))| {
                    let mut wanted = self.types.iter().filter(|(name, _)| *name == parameter.name).peekable();
                    wanted.peek().is_none() || wanted.any(|(_, wanted)| wanted == element)
                })
            });
            variants.extend(combinations.into_iter().map(|combination| {
                let (source, header, flags) = (source.clone(), header.to_owned(), flags.clone());
                Variant { definition, config, combination, source, header, flags, keys: &self.keys }
            }));
        }
        ensure!(!variants.is_empty(), "{name} has no combination with the types of --type");
        Ok(variants)
    }

    pub fn execute(self, out: &mut dyn Write) -> Result<ExitCode> {
        let (sdk, directory) = (SdkTree::locate()?, &self.directory);
        let root = directory.canonicalize().with_context(|| format!("cannot read {directory:?}"))?;
        let has_sources = root.join("op_host").is_dir() || !self.libraries.is_empty();
        ensure!(has_sources, "{directory:?} has no folder op_host; give the folder that holds op_host and op_kernel");
        let top = absolute(&self.out)?;
        let (target, folder) = (top.join("vendors").join(&self.vendor), top.join(".npushim-build").join(&self.vendor));
        package::check_replaceable(&target)?;
        let workshop = Workshop::open(folder.clone(), self.jobs.map(usize::from), self.verbose)?;

        let tiling =
            self.libraries.first().map_or_else(|| self.build_tiling(&root, &sdk, &workshop), |it| Ok(it.clone()))?;
        let described = Described::read(&tiling)?;
        let (operators, mut variants) = (self.choose(&described)?, Vec::new());
        for definition in &operators {
            let text = tiling_header::generate(&definition.name, &described);
            let header = workshop.write(&format!("{}_generated.h", definition.name), &text)?;
            variants.extend(self.variants(&root, definition, &header)?);
        }
        let (library, headers) = self.build_api(&root, &operators, &sdk, &workshop)?;
        let parts = kernels::build(&variants, &sdk, &workshop)?;

        let draft = Draft::new(target.clone(), &folder)?;
        draft.add_tiling(&tiling)?;
        place(&library, &draft.root().join(API_LIBRARY))?;
        for header in headers {
            place(&header, &draft.root().join("op_api/include").join(header.file_name().unwrap_or_default()))?;
        }
        for (number, (variant @ Variant { definition, config, .. }, parts)) in variants.iter().zip(&parts).enumerate() {
            let folder = kernel_folder(&draft.root(), &config.unit, &definition.kernel_file(config));
            variant.install(parts, &folder, &format!("{}-{number}", definition.name))?;
        }
        draft.finish()?;
        workshop.tidy();
        if let Some(installer) = &self.installer {
            package::write_installer(&target, &self.vendor, &absolute(installer)?)?;
        }
        let names: Vec<_> = operators.iter().map(|definition| format!("{}{}", self.prefix, definition.name)).collect();
        say(format_args!("built {}; programs find it through {PATH_VARIABLE}, at", names.join(", ")));
        writeln!(out, "{}", target.display())?;
        Ok(ExitCode::SUCCESS)
    }
}
