//! Puts the files of the folder `PROCURA_PACKED_SITE` into the binary. `make dist` sets it.

use std::{env, error::Error, fmt::Write, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=PROCURA_PACKED_SITE");
    let mut entries = String::new();
    if let Ok(dir) = env::var("PROCURA_PACKED_SITE") {
        println!("cargo::rerun-if-changed={dir}");
        for file in fs::read_dir(dir)? {
            let file = file?;
            writeln!(entries, "({:?}, include_bytes!({:?})),", file.file_name(), file.path())?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("packed.rs"), format!("&[{entries}]"))?)
}
