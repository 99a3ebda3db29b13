//! Profile files, which `mcc run --profile` writes and `-fprofile-use` reads.

use crate::{Error, Outcome, Result, probes};
use object::{Object, ObjectSymbol, SymbolKind};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

/// The file that is written and read when none is named.
pub const DEFAULT_PROFILE: &str = "mcc.profile";

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct File {
    mcc_profile: u32,
    #[serde(default)]
    functions: Vec<Function>,
}

#[derive(Serialize, Deserialize)]
struct Function {
    name: String,
    /// In hexadecimal, since not every reader of JSON keeps 64 bits.
    checksum: String,
    blocks: Vec<u64>,
}

impl Outcome {
    /// The text of a profile of this run, in the simulator, of an `executable` built with
    /// `-fprofile-generate`.
    pub fn profile(&self, executable: &[u8]) -> Result<String> {
        let file = object::File::parse(executable).map_err(Error::input)?;
        let symbols = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.size() > 0);
        let names: BTreeMap<_, _> = symbols.filter_map(|it| Some((it.address(), it.name().ok()?))).collect();
        if names.is_empty() {
            return Err(Error::input("a profile needs the names of the functions; link without `-s`"));
        }
        let probes = probes::count(&file, self)?;
        // Static functions of files with one path may agree in name and checksum. They share their counts.
        let mut blocks = BTreeMap::<_, Vec<u64>>::new();
        for probe in probes.iter().filter(|probe| (probe.number as usize) < probes.len()) {
            let Some((_, &name)) = names.range(..=probe.address).next_back() else { continue };
            let runs = blocks.entry((name, probe.key)).or_default();
            runs.resize(runs.len().max(probe.number as usize + 1), 0);
            runs[probe.number as usize] += probe.count.runs;
        }
        if blocks.is_empty() {
            return Err(Error::input("nothing in this program was compiled with `-fprofile-generate`"));
        }
        let function = |((name, checksum), blocks): ((&str, u64), _)| Function {
            name: name.into(),
            checksum: format!("{checksum:016x}"),
            blocks,
        };
        let file = File { mcc_profile: VERSION, functions: blocks.into_iter().map(function).collect() };
        serde_json::to_string(&file).map(|text| text + "\n").map_err(Error::internal)
    }
}

pub(crate) fn read(path: &Path) -> Result<mcc_driver::Profile> {
    let bytes = crate::host::read_bounded(path).map_err(|error| Error::unreadable(path, &error))?;
    let refuse = |why: String| {
        Error::input(format_args!(
            "cannot use the profile `{}`: {why}; `mcc run --profile` writes one",
            path.display()
        ))
    };
    let file: File =
        serde_json::from_slice(&mcc_source::normalise(bytes)).map_err(|error| refuse(error.to_string()))?;
    if file.mcc_profile != VERSION {
        return Err(refuse(format!("it has version {}, and this mcc reads {VERSION}", file.mcc_profile)));
    }
    let mut profile = mcc_driver::Profile::default();
    for Function { name, checksum, blocks } in file.functions {
        let checksum =
            u64::from_str_radix(&checksum, 16).map_err(|_| refuse(format!("`{checksum}` is no checksum")))?;
        profile.0.entry(name).or_default().insert(checksum, blocks);
    }
    Ok(profile)
}
