//! `.debug_info`: the compilation unit, with its functions, scopes and variables.

use crate::code::{self, Code};
use crate::lines::{Files, plain_name};
use crate::scopes::Scopes;
use crate::section::{Contents, Written};
use crate::types::{Types, set_flag, set_name, set_number};
use crate::{LINE_SECTION, Request, variables};
use gimli::write::{self, AttributeValue as Value, DwarfUnit, Expression, UnitEntryId};
use gimli::write::{LineProgram, LineString, Location, LocationList, Range, RangeList, RelocationTarget};
use gimli::{Encoding, Format, SectionId, constants as dw};
use mcc_asm::{Address, Item, Place, Unit, Width};
use mcc_emit::Frame;
use mcc_ir::debug::{Declaration, Object, Routine};
use mcc_mir::{Function, Module, SlotKind, Symbol, Variable};
use mcc_source::Span;
use mcc_target::abi::STACK_ALIGNMENT;
use rustc_hash::{FxHashMap, FxHashSet};

const ENCODING: Encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 4 };

/// A compilation unit that is being built.
pub struct Document {
    dwarf: DwarfUnit,
    /// The places that gimli knows by their index here.
    places: Vec<Place>,
    indices: FxHashMap<Place, usize>,
    code: Vec<Range>,
}

impl Document {
    pub fn new(file: &str, directory: &str) -> Document {
        let mut dwarf = DwarfUnit::new(ENCODING);
        // gimli refers to a line table only if it has one, so it gets a stand-in that is never output.
        let name = || LineString::String(plain_name(file).into());
        let mut lines = LineProgram::new(ENCODING, Default::default(), name(), None, name(), None);
        lines.begin_sequence(None);
        lines.end_sequence(0);
        dwarf.unit.line_program = lines;

        let root = dwarf.unit.get_mut(dwarf.unit.root());
        root.set(dw::DW_AT_producer, Value::String(concat!("mcc ", env!("CARGO_PKG_VERSION")).into()));
        root.set(dw::DW_AT_language, Value::Language(dw::DW_LANG_C99));
        root.set(dw::DW_AT_name, Value::String(plain_name(file).into()));
        root.set(dw::DW_AT_comp_dir, Value::String(plain_name(directory).into()));
        root.set(dw::DW_AT_low_pc, Value::Address(write::Address::Constant(0)));
        Document { dwarf, places: Vec::new(), indices: FxHashMap::default(), code: Vec::new() }
    }

    fn address(&mut self, Address { place, addend }: Address) -> write::Address {
        let symbol = *self.indices.entry(place).or_insert_with(|| {
            self.places.push(place);
            self.places.len() - 1
        });
        write::Address::Symbol { symbol, addend }
    }

    fn range(&mut self, start: Address, end: Address) -> Range {
        Range::StartEnd { begin: self.address(start), end: self.address(end) }
    }

    /// Says that the code from `start` to `end` belongs to this unit.
    pub fn cover(&mut self, start: Address, end: Address) {
        let range = self.range(start, end);
        self.code.push(range);
    }

    fn set(&mut self, entry: UnitEntryId, attribute: dw::DwAt, value: Value) {
        self.dwarf.unit.get_mut(entry).set(attribute, value);
    }

    fn set_ranges(&mut self, entry: UnitEntryId, ranges: Vec<Range>) {
        let list = self.dwarf.unit.ranges.add(RangeList(ranges));
        self.set(entry, dw::DW_AT_ranges, Value::RangeListRef(list));
    }

    /// Adds the sections to `unit`. That of the line table holds only the label of its start.
    pub fn write(mut self, unit: &mut Unit) {
        use SectionId::*;
        let (root, code) = (self.dwarf.unit.root(), std::mem::take(&mut self.code));
        if !code.is_empty() {
            self.set_ranges(root, code);
        }
        let mut sections = write::Sections::new(Written::new());
        self.dwarf
            .write(&mut sections)
            .expect("the entries are well formed, and the writer takes any address");

        let order = [DebugInfo, DebugAbbrev, DebugRanges, DebugLoc, DebugLine];
        let starts: FxHashMap<_, _> = order.iter().map(|&id| (id, unit.new_label())).collect();
        let pointer = |relocation: &write::Relocation| match relocation.target {
            RelocationTarget::Symbol(index) => {
                Item::pointer(Address::new(self.places[index], relocation.addend))
            }
            RelocationTarget::Section(id) => {
                Item::Pointer(Width::Word, Address::new(starts[&id], relocation.addend))
            }
        };
        for id in order {
            let written = sections.get_mut(id).filter(|_| id.name() != LINE_SECTION);
            let mut items = written.map_or(Vec::new(), |written| written.items(pointer));
            if items.is_empty() && id != DebugLine {
                continue;
            }
            items.insert(0, Item::Label(starts[&id]));
            match unit.sections.iter_mut().find(|section| section.name == id.name()) {
                Some(section) => section.items.extend(items),
                None => unit.sections.push(Contents(items).into_section(id.name())),
            }
        }
    }
}

/// A function's declarations, and the index of the description that they are part of.
pub type Described<'a> = (usize, &'a Routine);

/// The full description of a module.
pub struct Info<'a> {
    document: Document,
    module: &'a Module,
    /// The symbols of the data that optimisation has left.
    defined: FxHashSet<Symbol>,
    /// For each description.
    types: Vec<Types>,
    routines: FxHashMap<Span, Described<'a>>,
}

impl<'a> Info<'a> {
    /// Starts with the types, and the variables outside functions.
    pub fn new(unit: &mut Unit, module: &'a Module, request: Request<'a>, files: &mut Files) -> Info<'a> {
        let mut info = Info {
            document: Document::new(request.file, request.directory),
            module,
            defined: module.data.iter().map(|data| data.symbol).collect(),
            types: Vec::new(),
            routines: FxHashMap::default(),
        };
        let root = info.document.dwarf.unit.root();
        for (index, description) in request.descriptions.iter().enumerate() {
            info.types.push(Types::new(&mut info.document.dwarf.unit, description));
            info.routines.extend(description.routines.iter().map(|routine| (routine.span, (index, routine))));
            for object in &description.objects {
                let address = info.symbol_of(object).map(|name| unit.symbol(name).into());
                info.add_object(root, index, object, address, files);
            }
        }
        info
    }

    pub fn routine(&self, function: &Function) -> Option<Described<'a>> {
        self.routines.get(&code::header(function)).copied()
    }

    pub fn add_function(&mut self, code: &mut Code, (types, routine): Described, files: &mut Files) {
        let entry = self.add_subprogram(code, routine, files);
        let (scopes, sources) = (Scopes::new(&routine.scopes), files.sources);
        let scope_of = |declaration: &Declaration| scopes.at(sources.resolve(declaration.span).start);
        let declarations = routine.variables.iter().chain(routine.objects.iter().map(|it| &it.declaration));
        let inhabited: FxHashSet<usize> = declarations.filter_map(scope_of).collect();

        let mut locations = self.locations(code, routine);
        let mut add_variable = |info: &mut Self, files: &mut Files, parent, tag, index: usize| {
            let variable = info.add_declaration(parent, tag, types, &routine.variables[index], files);
            if let Some(location) = locations.remove(&Variable::from_u32(index as u32)) {
                info.document.set(variable, dw::DW_AT_location, location);
            }
        };
        for index in 0..routine.parameter_count {
            add_variable(self, files, entry, dw::DW_TAG_formal_parameter, index);
        }
        self.types[types].set_prototype(&mut self.document.dwarf.unit, entry, routine.prototype);

        // The entry that each scope's variables go in. A scope with no code has none.
        let mut owners: Vec<Option<UnitEntryId>> = Vec::new();
        let stretches = scopes.stretches(code.steps.iter().map(|step| sources.resolve(step.span).start));
        for (scope, stretches) in stretches.iter().enumerate() {
            let outer = scopes.parent(scope).map_or(Some(entry), |parent| owners[parent]);
            let outer = outer.filter(|_| !stretches.is_empty());
            let is_needed = inhabited.contains(&scope);
            owners.push(
                outer.map(|outer| if is_needed { self.add_block(code, outer, stretches) } else { outer }),
            );
        }
        let owner_of = |declaration| scope_of(declaration).map_or(Some(entry), |scope| owners[scope]);
        for (index, declaration) in routine.variables.iter().enumerate().skip(routine.parameter_count) {
            if let Some(owner) = owner_of(declaration) {
                add_variable(self, files, owner, dw::DW_TAG_variable, index);
            }
        }
        for object in &routine.objects {
            if let Some(owner) = owner_of(&object.declaration) {
                let address = self.symbol_of(object).map(|name| code.symbol(name));
                self.add_object(owner, types, object, address, files);
            }
        }
    }

    pub fn finish(self, unit: &mut Unit) {
        self.document.write(unit);
    }

    fn add_subprogram(&mut self, code: &mut Code, routine: &Routine, files: &mut Files) -> UnitEntryId {
        let root = self.document.dwarf.unit.root();
        let entry = self.add_named(root, dw::DW_TAG_subprogram, &routine.name, files.locate(routine.span));
        set_flag(&mut self.document.dwarf.unit, entry, dw::DW_AT_external, routine.is_external);
        let (start, end) = (code.address((0, 0)), code.address((code.steps.len(), 0)));
        self.document.cover(start, end);
        for (attribute, address) in [(dw::DW_AT_low_pc, start), (dw::DW_AT_high_pc, end)] {
            let address = self.document.address(address);
            self.document.set(entry, attribute, Value::Address(address));
        }
        let mut base = Expression::new();
        base.op(dw::DW_OP_call_frame_cfa);
        self.document.set(entry, dw::DW_AT_frame_base, Value::Exprloc(base));
        entry
    }

    fn add_block(
        &mut self,
        code: &mut Code,
        parent: UnitEntryId,
        steps: &[std::ops::Range<usize>],
    ) -> UnitEntryId {
        let entry = self.document.dwarf.unit.add(parent, dw::DW_TAG_lexical_block);
        let ranges = steps
            .iter()
            .map(|it| self.document.range(code.label(it.start).into(), code.label(it.end).into()));
        let ranges = ranges.collect();
        self.document.set_ranges(entry, ranges);
        entry
    }

    /// The location of each variable that has one.
    fn locations(&mut self, code: &mut Code, routine: &Routine) -> FxHashMap<Variable, Value> {
        let (frame, mut locations) = (Frame::new(code.function), FxHashMap::default());
        let mut promoted = variables::locate(code, &frame);
        for variable in (0..routine.variables.len() as u32).map(Variable::from_u32) {
            let Some(stretches) = promoted.remove(&variable).filter(|it| !it.is_empty()) else { continue };
            let list = stretches.into_iter().map(|(range, data)| {
                let [begin, end] = [range.start, range.end].map(|it| self.document.address(code.address(it)));
                Location::StartEnd { begin, end, data }
            });
            let list = LocationList(list.collect());
            locations.insert(variable, Value::LocationListRef(self.document.dwarf.unit.locations.add(list)));
        }
        for (slot, data) in code.function.slots.iter().filter(|(_, data)| data.kind == SlotKind::Local) {
            if let Some(variable) = data.variable
                && let Some(declaration) = routine.variables.get(variable.as_u32() as usize)
            {
                let location = in_frame(frame.offsets[slot] - frame.size, declaration.alignment);
                locations.insert(variable, Value::Exprloc(location));
            }
        }
        locations
    }

    fn symbol_of(&self, object: &Object) -> Option<&'a str> {
        let symbol = object.symbol.filter(|symbol| self.defined.contains(symbol))?;
        Some(&self.module.symbols[symbol].name)
    }

    fn add_object(
        &mut self,
        parent: UnitEntryId,
        types: usize,
        object: &Object,
        address: Option<Address>,
        files: &mut Files,
    ) {
        let entry = self.add_declaration(parent, dw::DW_TAG_variable, types, &object.declaration, files);
        set_flag(&mut self.document.dwarf.unit, entry, dw::DW_AT_external, object.is_external);
        if let Some(address) = address {
            let mut location = Expression::new();
            location.op_addr(self.document.address(address));
            self.document.set(entry, dw::DW_AT_location, Value::Exprloc(location));
        }
    }

    fn add_declaration(
        &mut self,
        parent: UnitEntryId,
        tag: dw::DwTag,
        types: usize,
        declaration: &Declaration,
        files: &mut Files,
    ) -> UnitEntryId {
        let entry = self.add_named(parent, tag, &declaration.name, files.locate(declaration.span));
        self.types[types].set(&mut self.document.dwarf.unit, entry, declaration.ty);
        entry
    }

    /// Adds an entry that is declared in the file and at the line of `place`.
    fn add_named(
        &mut self,
        parent: UnitEntryId,
        tag: dw::DwTag,
        name: &str,
        place: Option<(u32, u32)>,
    ) -> UnitEntryId {
        let unit = &mut self.document.dwarf.unit;
        let entry = unit.add(parent, tag);
        set_name(unit, entry, Some(name));
        set_number(unit, entry, dw::DW_AT_decl_file, place.map(|(file, _)| file.into()));
        set_number(unit, entry, dw::DW_AT_decl_line, place.map(|(_, line)| line.into()));
        entry
    }
}

/// The location of a variable in the slot at `offset` from the frame base.
fn in_frame(offset: i64, alignment: u64) -> Expression {
    let mut expression = Expression::new();
    if alignment <= STACK_ALIGNMENT {
        expression.op_fbreg(offset);
    } else {
        expression.op_fbreg(offset + alignment as i64 - 1);
        expression.op_consts(-(alignment as i64));
        expression.op(dw::DW_OP_and);
    }
    expression
}
