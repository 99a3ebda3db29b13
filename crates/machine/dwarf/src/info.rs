//! `.debug_info`: the entries for functions, inlined calls, scopes and variables.

use crate::Request;
use crate::arguments;
use crate::calls::{self, Bodies, Body};
use crate::code::{self, Code};
use crate::document::Document;
use crate::lines::Files;
use crate::location;
use crate::scopes::Scopes;
use crate::types::{Types, set_flag, set_name, set_number};
use crate::variables::Finder;
use gimli::constants as dw;
use gimli::write::{AttributeValue as Value, Expression, Location, LocationList, UnitEntryId};
use mcc_asm::{Address, Unit};
use mcc_emit::Frame;
use mcc_ir::debug::{Declaration, Object, Routine};
use mcc_ir::{InlinedCall, InlinedCallData};
use mcc_mir::{Function, Module, Op, Slot, Symbol, Variable};
use mcc_source::Span;
use mcc_target::abi::STACK_ALIGNMENT;
use rustc_hash::{FxHashMap, FxHashSet};

/// A function's declarations, and the index of the description that they are part of.
pub type Described<'a> = (usize, &'a Routine);

/// The full description of a module.
pub struct Info<'a> {
    document: Document,
    module: &'a Module,
    /// The symbols of the data and functions that optimisation has left.
    defined: FxHashSet<Symbol>,
    /// For each description.
    types: Vec<Types>,
    routines: FxHashMap<Span, Described<'a>>,
    /// The entry that the inlined copies of each function refer to.
    originals: FxHashMap<Span, UnitEntryId>,
}

/// One function whose entries are being added.
struct Parts<'a> {
    bodies: &'a Bodies,
    frame: &'a Frame,
    slots: FxHashMap<Variable, Slot>,
    finder: Option<Finder<'a>>,
}

impl<'a> Info<'a> {
    /// Starts with the types, and the variables outside functions.
    pub fn new(unit: &mut Unit, module: &'a Module, request: Request<'a>, files: &mut Files) -> Info<'a> {
        let mut info = Info {
            document: Document::new(request.file, request.directory),
            module,
            defined: module
                .data
                .iter()
                .map(|it| it.symbol)
                .chain(module.functions.iter().map(|it| it.symbol))
                .collect(),
            types: Vec::new(),
            routines: FxHashMap::default(),
            originals: FxHashMap::default(),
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

    pub fn add_function(&mut self, code: &mut Code, files: &mut Files) {
        let entry = self.add_subprogram(code.function.symbol, code.header, files);
        self.set_extent(code, entry);
        let (bodies, frame) = (calls::bodies(code), Frame::new(code.function));
        let slots = code.function.objects().map(|(slot, variable)| (variable, slot)).collect();
        let mut parts = Parts { bodies: &bodies, frame: &frame, slots, finder: Finder::new(code) };
        // Readers want to be told that no tail call is left out, and none is ever described.
        if parts.finder.is_some() && code.steps.iter().all(|step| step.inst.op != Op::TailCall) {
            self.document.set(entry, dw::DW_AT_GNU_all_tail_call_sites, Value::FlagPresent);
            self.add_call_sites(code, entry, &frame);
        }
        let mut work = vec![(None, entry)];
        while let Some((call, entry)) = work.pop() {
            let definition = call.map_or(code.header, |call| code.function.inlined_calls[call].definition);
            let owners = match self.routines.get(&definition).copied() {
                Some(routine) => self.add_scopes(code, &mut parts, (call, entry), routine, files),
                None => vec![entry; bodies[&call].calls.len()],
            };
            for (&inner, owner) in bodies[&call].calls.iter().zip(owners) {
                work.push((
                    Some(inner),
                    self.add_inlined_call(code, owner, inner, &bodies[&Some(inner)], files),
                ));
            }
        }
    }

    /// Describes the arguments of each call of a function that this module defines.
    fn add_call_sites(&mut self, code: &mut Code, parent: UnitEntryId, frame: &Frame) {
        let can_ask_caller = arguments::are_known_to_caller(code.function);
        for index in 0..code.steps.len() {
            let inst = code.steps[index].inst;
            let callee = inst.callee();
            let Some(callee) = callee.and_then(|symbol| self.address_of(code, symbol)) else { continue };
            let site = self.document.dwarf.unit.add(parent, dw::DW_TAG_GNU_call_site);
            let (mut target, after) =
                (Expression::new(), self.document.address(code.address((index + 1, 0))));
            target.op_addr(callee);
            self.document.set(site, dw::DW_AT_low_pc, Value::Address(after));
            self.document.set(site, dw::DW_AT_GNU_call_site_target, Value::Exprloc(target));
            for (reg, shown) in arguments::passed(code, index, can_ask_caller) {
                let mut value = Expression::new();
                if location::compute(&mut value, &shown, frame, |symbol| self.address_of(code, symbol)) {
                    let argument = self.document.dwarf.unit.add(site, dw::DW_TAG_GNU_call_site_parameter);
                    self.document.set(
                        argument,
                        dw::DW_AT_location,
                        Value::Exprloc(location::in_register(reg)),
                    );
                    self.document.set(argument, dw::DW_AT_GNU_call_site_value, Value::Exprloc(value));
                }
            }
        }
    }

    fn address_of(&mut self, code: &mut Code, symbol: Symbol) -> Option<gimli::write::Address> {
        let name = self.name_if_defined(symbol)?;
        Some(self.document.address(code.symbol(name)))
    }

    fn add_inlined_call(
        &mut self,
        code: &mut Code,
        parent: UnitEntryId,
        call: InlinedCall,
        body: &Body,
        files: &mut Files,
    ) -> UnitEntryId {
        let InlinedCallData { site, callee, definition, .. } = code.function.inlined_calls[call];
        if !self.originals.contains_key(&definition) {
            let original = self.add_subprogram(callee, definition, files);
            self.document.set(original, dw::DW_AT_inline, Value::Inline(dw::DW_INL_inlined));
            self.originals.insert(definition, original);
        }
        let mut stretches = Vec::new();
        body.steps.iter().for_each(|&(index, _)| calls::extend(&mut stretches, index));
        let entry = self.add_block(code, parent, dw::DW_TAG_inlined_subroutine, &stretches);
        self.document.set(entry, dw::DW_AT_abstract_origin, Value::UnitRef(self.originals[&definition]));
        let (unit, place) = (&mut self.document.dwarf.unit, files.locate(site.span));
        set_number(unit, entry, dw::DW_AT_call_file, place.map(|(file, _)| file.into()));
        set_number(unit, entry, dw::DW_AT_call_line, place.map(|(_, line)| line.into()));
        entry
    }

    /// Adds the variables and scopes of a function, or of an inlined call, to its entry.
    /// Gives the entry that each call which was inlined into it belongs in.
    fn add_scopes(
        &mut self,
        code: &mut Code,
        parts: &mut Parts,
        (call, entry): (Option<InlinedCall>, UnitEntryId),
        (types, routine): Described,
        files: &mut Files,
    ) -> Vec<UnitEntryId> {
        let body = &parts.bodies[&call];
        let (scopes, sources) = (Scopes::new(&routine.scopes), files.sources);
        let scope_of = |declaration: &Declaration| scopes.at(sources.resolve(declaration.span).start);
        let declarations = routine.variables.iter().chain(routine.objects.iter().map(|it| &it.declaration));
        let inhabited: FxHashSet<usize> = declarations.filter_map(scope_of).collect();

        let mut locations = self.locations(code, parts, call, routine);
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
        let stretches =
            scopes.stretches(body.steps.iter().map(|&(index, span)| (index, sources.resolve(span).start)));
        for (scope, stretches) in stretches.iter().enumerate() {
            let outer = scopes.parent(scope).map_or(Some(entry), |parent| owners[parent]);
            let outer = outer.filter(|_| !stretches.is_empty());
            let is_needed = inhabited.contains(&scope);
            owners.push(outer.map(|outer| {
                if is_needed {
                    self.add_block(code, outer, dw::DW_TAG_lexical_block, stretches)
                } else {
                    outer
                }
            }));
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
        let scope_of_call = |&call: &InlinedCall| {
            scopes.at(sources.resolve(code.function.inlined_calls[call].site.span).start)
        };
        body.calls
            .iter()
            .map(|call| scope_of_call(call).and_then(|scope| owners[scope]).unwrap_or(entry))
            .collect()
    }

    pub fn finish(self, unit: &mut Unit) {
        self.document.write(unit);
    }

    /// Without `-g` only its symbol is known.
    fn add_subprogram(&mut self, symbol: Symbol, definition: Span, files: &mut Files) -> UnitEntryId {
        let (root, routine) =
            (self.document.dwarf.unit.root(), self.routines.get(&definition).map(|it| it.1));
        let name = routine.map_or(&self.module.symbols[symbol].name, |routine| &routine.name);
        let entry = self.add_named(root, dw::DW_TAG_subprogram, name, files.locate(definition));
        set_flag(
            &mut self.document.dwarf.unit,
            entry,
            dw::DW_AT_external,
            routine.is_some_and(|it| it.is_external),
        );
        entry
    }

    fn set_extent(&mut self, code: &mut Code, entry: UnitEntryId) {
        let (start, end) = (code.address((0, 0)), code.address((code.steps.len(), 0)));
        self.document.cover(start, end);
        for (attribute, address) in [(dw::DW_AT_low_pc, start), (dw::DW_AT_high_pc, end)] {
            let address = self.document.address(address);
            self.document.set(entry, attribute, Value::Address(address));
        }
        let mut base = Expression::new();
        base.op(dw::DW_OP_call_frame_cfa);
        self.document.set(entry, dw::DW_AT_frame_base, Value::Exprloc(base));
    }

    fn add_block(
        &mut self,
        code: &mut Code,
        parent: UnitEntryId,
        tag: dw::DwTag,
        steps: &[std::ops::Range<usize>],
    ) -> UnitEntryId {
        let entry = self.document.dwarf.unit.add(parent, tag);
        let ranges = steps
            .iter()
            .map(|it| self.document.range(code.label(it.start).into(), code.label(it.end).into()));
        let ranges = ranges.collect();
        self.document.set_ranges(entry, ranges);
        entry
    }

    /// The location of each variable that has one.
    fn locations(
        &mut self,
        code: &mut Code,
        parts: &mut Parts,
        call: Option<InlinedCall>,
        routine: &Routine,
    ) -> FxHashMap<Variable, Value> {
        let (frame, mut locations) = (parts.frame, FxHashMap::default());
        let mut promoted =
            parts.finder.as_mut().map(|it| it.locate(code, call, &parts.bodies[&call])).unwrap_or_default();
        for variable in (0..routine.variables.len() as u32).map(Variable::from_u32) {
            let Some(stretches) = promoted.remove(&variable).filter(|it| !it.is_empty()) else { continue };
            let list = stretches.into_iter().map(|(range, pieces)| {
                let data = location::expression(&pieces, frame, |symbol| self.address_of(code, symbol));
                let [begin, end] = [range.start, range.end].map(|it| self.document.address(code.address(it)));
                Location::StartEnd { begin, end, data }
            });
            let list = LocationList(list.collect());
            locations.insert(variable, Value::LocationListRef(self.document.dwarf.unit.locations.add(list)));
        }
        let objects = match call {
            Some(call) => {
                let own = code.function.inlined_calls[call].objects.iter();
                Vec::from_iter(own.filter_map(|(here, there)| Some((*parts.slots.get(here)?, *there))))
            }
            None => code.function.objects().collect(),
        };
        for (slot, variable) in objects {
            if let Some(declaration) = routine.variables.get(variable.as_u32() as usize) {
                let location = in_frame(frame.offsets[slot] - frame.size, declaration.alignment);
                locations.insert(variable, Value::Exprloc(location));
            }
        }
        locations
    }

    fn symbol_of(&self, object: &Object) -> Option<&'a str> {
        self.name_if_defined(object.symbol?)
    }

    fn name_if_defined(&self, symbol: Symbol) -> Option<&'a str> {
        let data = self.defined.contains(&symbol).then(|| &self.module.symbols[symbol])?;
        // A thread-local variable has no one address.
        (!matches!(data.placement, mcc_ir::Placement::ThreadLocal(_))).then_some(&data.name)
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
