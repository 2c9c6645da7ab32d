//! The files through which CMake and pkg-config find the tree, wherever it is moved.

use std::path::{Path, PathBuf};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each file's path in the tree, and its text.
pub fn files<'a>(libraries: impl Iterator<Item = &'a Path>) -> Vec<(PathBuf, String)> {
    let cmake = ("lib64/cmake/npushim/npushim-config-version.cmake".into(), cmake_version());
    libraries.filter_map(pkg_config).chain([cmake]).collect()
}

/// A later release can stand in for any earlier one.
fn cmake_version() -> String {
    format!(
        r#"set(PACKAGE_VERSION "{VERSION}")
if(NOT PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
"#
    )
}

fn pkg_config(library: &Path) -> Option<(PathBuf, String)> {
    let name = library.file_stem()?.to_str()?.strip_prefix("lib")?;
    let directory = library.parent()?.display();
    let text = format!(
        "prefix=${{pcfiledir}}/../..\n\nName: {name}\nDescription: lib{name} of npushim\nVersion: {VERSION}\n\
         Cflags: -I${{prefix}}/include\nLibs: -L${{prefix}}/{directory} -l{name}\n"
    );
    Some((format!("lib64/pkgconfig/{name}.pc").into(), text))
}
