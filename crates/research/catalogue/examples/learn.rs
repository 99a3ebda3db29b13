//! `make learn`: learns the passes of the convergent scheduler on one half of the repository's
//! programs, and judges them on the other half.

use mcc_driver::{Files, Host, Level, Options, STACK_BYTES, Stage, compile};
use mcc_search::convergent::LEARNED;
use mcc_search::convergent::learn::Programs;
use std::path::{Path, PathBuf};
use std::{fs, io, thread};

/// How many random sequences the learned one is compared with.
const RIVALS: usize = 101;

fn main() {
    let (training, held_out) = (paths(Half::Training), paths(Half::HeldOut));
    println!("Learning on {} programs, with {} held out.", training.len(), held_out.len());
    let (training, held_out) = (programs(&training), programs(&held_out));
    let learned = training.learn();
    println!("\nlearned:  {learned:?}\nbuilt in: {LEARNED:?}\n");
    println!("Cycles over those of list scheduling   training  held out");
    let row = |name: &str, score: &dyn Fn(&Programs) -> f64| {
        println!("{name:38} {:8.3}  {:8.3}", score(&training), score(&held_out));
    };
    row("learned", &|half| half.score(&learned));
    row("built in", &|half| half.score(LEARNED));
    row(&format!("median of {RIVALS} random, as long"), &|half| {
        half.median_random_score(RIVALS, learned.len())
    });
    row("no pass", &|half| half.score(&[]));
}

#[derive(Clone, Copy, PartialEq)]
enum Half {
    Training,
    HeldOut,
}

impl Half {
    /// It depends on the program's name alone, so a new program moves no other from one half to the other.
    fn of(path: &Path) -> Half {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        if name.iter().filter(|&byte| byte % 2 == 1).count() % 2 == 0 {
            Half::Training
        } else {
            Half::HeldOut
        }
    }
}

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..").join(path)
}

fn paths(half: Half) -> Vec<PathBuf> {
    let folders = ["examples", "tests/programs/backend", "tests/programs/valid"].map(repository);
    let entries =
        folders.iter().flat_map(|folder| fs::read_dir(folder).expect("the folder is in the repository"));
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("the folder can be read").path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "mc") && Half::of(path) == half);
    paths.sort();
    paths
}

struct Disk;

impl Host for Disk {}

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }
}

/// The programs at `paths`, compiled as far as instruction selection.
fn programs(paths: &[PathBuf]) -> Programs {
    let mut options = Options::new(Level::O2);
    options.language.system_include_dirs.push(repository("runtime/include"));
    let compile_all = || {
        let mut programs = Programs::default();
        for path in paths {
            let text = compile(path, Stage::Mir, &options, &Disk).output;
            let text = text.unwrap_or_else(|| panic!("{} does not compile", path.display()));
            let module = mcc_mir::text::parse(&String::from_utf8_lossy(&text));
            programs.add(&mut module.expect("machine IR can be read back").functions);
        }
        programs
    };
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, compile_all);
        thread.expect("a thread can be started").join().expect("every program compiles")
    })
}

#[test]
fn the_learned_sequence_beats_the_median_random_one_on_held_out_programs() {
    let paths = paths(Half::HeldOut);
    assert!(paths.len() >= 20, "only {} programs are held out", paths.len());
    let held_out = programs(&paths);
    let (learned, median) = (held_out.score(LEARNED), held_out.median_random_score(15, LEARNED.len()));
    assert!(learned < median, "{learned} against {median}");
}
