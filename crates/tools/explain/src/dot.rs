//! A report's graphs in Graphviz's language, one after another: for each function its control flow, the
//! dependences of each block, and the interference graph of each round of colouring.

use crate::model::{Block, Function, Report, Round};

/// The text of every graph. `dot -Tpdf -O` draws each in a file of its own.
pub fn graphs(report: &Report) -> String {
    let mut text = String::new();
    for function in &report.functions {
        text += &control_flow(function);
        let blocks = function.blocks.iter().enumerate().filter(|(_, block)| block.instructions.len() > 1);
        text.extend(
            blocks.map(|(index, block)| dependences(&format!("{} block {index}", function.name), block)),
        );
        text.extend(
            function.rounds.iter().zip(1..).map(|(round, number)| interference(function, number, round)),
        );
    }
    text
}

/// A string whose lines are aligned to the left.
fn quoted<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    let escaped = lines.into_iter().map(|line| line.replace('\\', "\\\\").replace('"', "\\\""));
    match &escaped.collect::<Vec<_>>()[..] {
        [only] => format!("\"{only}\""),
        several => format!("\"{}\\l\"", several.join("\\l")),
    }
}

fn graph(kind: &str, title: String, shape: &str, statements: impl Iterator<Item = String>) -> String {
    let (title, body) = (quoted([&title]), statements.map(|it| format!("  {it};\n")).collect::<String>());
    format!("{kind} {title} {{\n  label={title};\n  node [shape={shape}, fontname=monospace];\n{body}}}\n")
}

fn control_flow(function: &Function) -> String {
    let statements = function.blocks.iter().enumerate().flat_map(|(index, block)| {
        let title = block.label.clone().unwrap_or_else(|| format!("block {index}")) + ":";
        let label = quoted([&title].into_iter().chain(block.instructions.iter().flat_map(|it| &it.text)));
        let edges = block.successors.iter().map(move |next| format!("b{index} -> b{next}"));
        [format!("b{index} [label={label}]")].into_iter().chain(edges)
    });
    graph("digraph", format!("{} control flow", function.name), "box", statements)
}

/// The critical path is bold, and an edge that only keeps an order is dashed.
fn dependences(name: &str, block: &Block) -> String {
    let statements = block.instructions.iter().flat_map(|it| {
        let weight = if block.critical_path.contains(&it.id) { ", style=bold" } else { "" };
        let edges = it.dependences.iter().map(|edge| {
            let style = match edge.latency {
                _ if block.critical_path.windows(2).any(|pair| pair == [edge.on, it.id]) => "bold",
                0 => "dashed",
                _ => "solid",
            };
            format!("i{} -> i{} [label={}, style={style}]", edge.on, it.id, edge.latency)
        });
        [format!("i{} [label={}{weight}]", it.id, quoted(&it.text))].into_iter().chain(edges)
    });
    graph("digraph", format!("{name} dependences"), "box", statements)
}

/// A move is a dashed edge.
fn interference(function: &Function, number: usize, round: &Round) -> String {
    let node = |&(id, _): &(u32, usize)| {
        let outcome =
            round.steps.iter().rev().filter(|step| step.value == id).find_map(|step| match step.action {
                "spill" => Some("spilled"),
                _ => step.register,
            });
        let name = &function.values[id as usize].name;
        format!(
            "v{id} [label={}]",
            quoted([&outcome.map_or(name.clone(), |outcome| format!("{name}: {outcome}"))])
        )
    };
    let edges = round.edges.iter().map(|[a, b]| format!("v{a} -- v{b}"));
    let moves = round.moves.iter().map(|[a, b]| format!("v{a} -- v{b} [style=dashed]"));
    let title = format!("{} interference, round {number}", function.name);
    graph("graph", title, "ellipse", round.nodes.iter().map(node).chain(edges).chain(moves))
}
