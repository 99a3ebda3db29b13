//! Reads a core description and checks every value.

use super::section::Section;
use super::slots::{Groups, MAX_CAPACITY, MAX_GROUPS};
use super::{Branches, ClassTiming, Core, CoreError, Divider};
use crate::Class;
use toml::{Table, Value};

const MAX_LATENCY: u32 = 255;
const MAX_PIPES: usize = MAX_CAPACITY as usize;
const TOP_KEYS: &[&str] = &[
    "base",
    "name",
    "description",
    "issue_width",
    "pipes",
    "window",
    "late_alu_latency",
    "branches",
    "classes",
];

pub(super) fn core(text: &str) -> Result<Core, CoreError> {
    let mut root = Section::root(with_base(table(text)?)?);
    root.allow_only(TOP_KEYS)?;
    let pipes = root.names("pipes", MAX_PIPES)?;
    let issue_width = root.number("issue_width", 1..=MAX_CAPACITY)?;
    let mut classes = classes(root.section("classes")?, &pipes)?;
    let groups = Groups::new(&classes.map(|class| class.pipes)).ok_or_else(|| {
        root.error("classes", format!("has lists of pipes that overlap in more than {MAX_GROUPS} ways"))
    })?;
    for class in &mut classes {
        class.demand = groups.demand(class.pipes);
    }
    let alu_latency = classes[Class::Alu as usize].early;
    Ok(Core {
        name: root.string("name")?,
        description: root.optional("description", Section::string)?.unwrap_or_default(),
        issue_width,
        window: root.optional("window", |root, key| root.number(key, 1..=Core::MAX_WINDOW))?,
        late_alu_latency: root
            .optional("late_alu_latency", |root, key| root.number(key, alu_latency..=MAX_LATENCY))?
            .unwrap_or(alu_latency),
        branches: branches(root.section("branches")?)?,
        pipes,
        empty_cycle: groups.empty_cycle(issue_width),
        classes,
    })
}

fn table(text: &str) -> Result<Table, CoreError> {
    text.parse().map_err(|error: toml::de::Error| CoreError {
        key: None,
        problem: error.to_string().trim_end().to_owned(),
    })
}

/// Fills in what `changes` leaves out from the built-in core that its `base` names.
fn with_base(changes: Table) -> Result<Table, CoreError> {
    let Some(base) = changes.get("base") else { return Ok(changes) };
    let text = base.as_str().and_then(Core::built_in_text).ok_or_else(|| CoreError {
        key: Some("base".to_owned()),
        problem: format!("must be one of: {}", Core::built_in_names().collect::<Vec<_>>().join(", ")),
    })?;
    let mut merged = table(text)?;
    merge(&mut merged, changes);
    Ok(merged)
}

fn merge(base: &mut Table, changes: Table) {
    for (key, change) in changes {
        match (base.get_mut(&key), change) {
            (Some(Value::Table(inner)), Value::Table(change)) => merge(inner, change),
            (_, change) => drop(base.insert(key, change)),
        }
    }
}

fn branches(mut section: Section) -> Result<Branches, CoreError> {
    section.allow_only(&[
        "taken",
        "mispredicted",
        "index_bits",
        "history_bits",
        "return_stack",
        "short_forward",
    ])?;
    let taken = section.number("taken", 1..=MAX_LATENCY)?;
    let index_bits = section.number("index_bits", 0..=24)?;
    Ok(Branches {
        taken,
        mispredicted: section.number("mispredicted", taken..=MAX_LATENCY)?,
        index_bits,
        history_bits: section.number("history_bits", 0..=index_bits)?,
        return_stack: section.number("return_stack", 1..=1024)?,
        short_forward: section.optional("short_forward", Section::boolean)?.unwrap_or(false),
    })
}

fn classes(mut section: Section, pipes: &[String]) -> Result<[ClassTiming; Class::COUNT], CoreError> {
    section.allow_only(&Class::ALL.map(Class::name))?;
    let mut dividers = Vec::new();
    let mut timings = [ClassTiming::default(); Class::COUNT];
    for class in Class::ALL {
        let mut row = section.section(class.name())?;
        row.allow_only(&["pipes", "latency", "late", "divider", "busy"])?;
        let early = row.number("latency", 1..=MAX_LATENCY)?;
        timings[class as usize] = ClassTiming {
            pipes: pipe_set(&mut row, pipes)?,
            early,
            late: row.optional("late", |row, key| row.number(key, 1..=early))?.unwrap_or(early),
            divider: divider(&mut row, &mut dividers)?,
            ..ClassTiming::default()
        };
    }
    Ok(timings)
}

fn pipe_set(row: &mut Section, pipes: &[String]) -> Result<u16, CoreError> {
    let mut set = 0;
    for name in row.names("pipes", MAX_PIPES)? {
        let unknown = || row.error("pipes", format!("names `{name}`, which is not in the core's `pipes`"));
        set |= 1 << pipes.iter().position(|pipe| *pipe == name).ok_or_else(unknown)?;
    }
    Ok(set)
}

/// Dividers are numbered as their names first appear.
fn divider(row: &mut Section, known: &mut Vec<String>) -> Result<Option<Divider>, CoreError> {
    let Some(name) = row.optional("divider", Section::string)? else {
        return row.optional("busy", |row, key| Err(row.error(key, "needs a `divider` to keep busy")));
    };
    let unit = known.iter().position(|other| *other == name).unwrap_or_else(|| {
        known.push(name);
        known.len() - 1
    });
    if unit >= Core::MAX_DIVIDERS {
        return Err(
            row.error("divider", format!("is one too many: a core has at most {}", Core::MAX_DIVIDERS))
        );
    }
    Ok(Some(Divider { unit: unit as u8, busy: row.number("busy", 1..=MAX_LATENCY)? as u16 }))
}
