//! Turns a refutation into files, among them a program that fails.

use crate::proofs::Change;
use crate::refine::Refutation;
use crate::trace::{name_in, parse};
use anyhow::Result;
use mcc_interpret::{Ending, call};
use mcc_ir::{Module, Type};
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

const MOST_STEPS: u64 = 10_000;

/// Writes a folder under `failures` for the refuted `change` of the function `old`, and returns it.
pub fn keep(change: &Change, old: &Module, refutation: &Refutation, failures: &Path) -> Result<PathBuf> {
    let (step, name) = (change.step, name_in(&change.step.text));
    let key = BuildHasherDefault::<DefaultHasher>::default().hash_one(&step.text);
    let folder = failures.join(format!("{}-{name}-{:04x}", step.pass, key as u16));
    fs::create_dir_all(&folder)?;
    let before = change.before.text_for(name);
    fs::write(folder.join("before.ir"), &before)?;
    fs::write(folder.join("after.txt"), format!("{}\n", step.text))?;
    fs::write(
        folder.join("input.txt"),
        format!("`{}` on {}\n{}", step.pass, change.subject, refutation.account),
    )?;
    fs::copy(
        &change.subject.path,
        folder.join("source").with_extension(change.subject.path.extension().unwrap_or_default()),
    )?;
    if let Some(main) = caller(&before, name, old, &refutation.arguments)? {
        fs::write(folder.join("program.ir"), before + &main)?;
        fs::write(folder.join("program.flags"), change.subject.flags.join(" "))?;
        fs::write(folder.join("program.out"), "")?;
    }
    Ok(folder)
}

/// A `main` that calls `name` with `arguments`, and exits with 0 only if the result is right.
/// There is none if the input has more to it than the arguments.
fn caller(before: &str, name: &str, old: &Module, arguments: &[u64]) -> Result<Option<String>> {
    let signature = &old.functions[0].signature;
    let typed: Vec<_> = arguments.iter().copied().zip(signature.argument_types()).collect();
    let (Ending::Returned(results), Some(ty)) =
        (call(&parse(before)?, name, &typed, MOST_STEPS).ending, signature.result_types().next())
    else {
        return Ok(None);
    };
    // Each is loaded, the callee too, so that the optimiser cannot see what it is.
    let bytes: String =
        arguments.iter().flat_map(|bits| bits.to_le_bytes()).map(|byte| format!("\\{byte:02x}")).collect();
    let size = 8 * arguments.len();
    let mut text = format!("\ndata @input size {} align 8 \"{bytes}\" [{size}: @{name} + 0]\n", size + 8);
    text += "\nfunction @main() -> i32 {\nb0:\n";
    let mut operands = Vec::new();
    for (place, ty) in signature.argument_types().chain([Type::I64]).enumerate() {
        text += &format!("  v{} = offset i64 @input, {}L\n", 100 + place, 8 * place);
        text += &format!("  v{place} = load {ty} v{} [{ty} volatile]\n", 100 + place);
        operands.push(format!("v{place}"));
    }
    operands.rotate_right(1);
    text += &format!("  v200 = call {ty} {} [{signature}]\n", operands.join(", "));
    let (integer, expected) = if ty.bits() == 32 {
        ("i32", (results[0] as i32).to_string())
    } else {
        ("i64", format!("{}L", results[0] as i64))
    };
    text += &if ty.is_float() { format!("  v201 = bitcast {integer} v200\n") } else { String::new() };
    text += &format!(
        "  v202 = ne i32 v{}, {expected}\n  return v202\n}}\n",
        if ty.is_float() { 201 } else { 200 }
    );
    Ok((name != "main").then_some(text))
}
