//! Redundant-load elimination, store-to-load forwarding, and partial redundancy at joins.
//!
//! From each load, search backwards along every path for an earlier load, store or fill of the same
//! bytes, giving up at anything that may change them. A copy redirects the search to its source, and a
//! pointer that is a block parameter turns into each edge's argument. If every path ends in a value,
//! SSA construction joins them. If only one way into the load's block lacks one, the load moves there:
//!
//! ```text
//! b0: v0 = load p; branch c, b1, b2          b0: v0 = load p; branch c, b1, b2(v0)
//! b1: call f; jump b2                   =>   b1: call f; v2 = load p; jump b2(v2)
//! b2: v1 = load p                            b2(v1):
//! ```
//!
//! It runs inside value numbering, so one load's removal makes the next one's address recognisable.
//! Cost: at most [`BUDGET`] steps a load.

use super::constant_data;
use crate::analysis::alias::{Aliases, Location};
use crate::analysis::effects::Effects;
use crate::analysis::range::Range;
use crate::scalar::value_numbering::{Extension, walk};
use crate::simplify::knowledge::Knowledge;
use crate::transform::edit::Flow;
use crate::transform::ssa::{SsaBuilder, placeholder};
use crate::{Builder, Context};
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{Access, BinaryOp, Block, EdgeId, Function, Lists, Op, Type, TypeClass, Value, table};

/// How many memory instructions and edges one search may pass.
const BUDGET: u32 = 160;
/// How many loads may come between a load and the store of its value, for the two to be seen as a pair.
const NEARBY: usize = 8;

/// Removes loads of what is already in a value, and stores of what is already in memory.
pub fn run(function: &mut Function, context: &Context) {
    let flow = Flow::new(function);
    let (mut touches, mut places) = (Vec::new(), table(function.values.len()));
    for &block in flow.cfg.order() {
        let first = touches.len();
        for &inst in &function[block].insts {
            let op = function[inst].op;
            if op.has_effect() || matches!(op, Op::Load(_)) {
                places[inst] = Some((touches.len() - first) as u32);
                touches.push((
                    block.as_u32(),
                    Touch { inst, op, address: function[inst].args.first().copied() },
                ));
            }
        }
    }
    let mut eliminator = Eliminator {
        aliases: Aliases::new(function, context),
        flow: &flow,
        ssa: SsaBuilder::new(&flow.cfg, &flow.dominators),
        touches: Lists::group(function.blocks.len(), &touches),
        places,
        steps: 0,
        visited: Vec::new(),
        sources: Vec::new(),
    };
    walk(function, context, &flow, &mut eliminator);
}

/// An instruction that touches memory, as it was at the start: a load that is replaced still tells what was there.
#[derive(Clone, Copy)]
struct Touch {
    inst: Value,
    op: Op,
    address: Option<Value>,
}

/// The load being looked for.
#[derive(Clone, Copy)]
struct Query {
    block: Block,
    access: Access,
    ty: Type,
}

/// A value that holds the loaded bytes, from its byte `skip` on.
#[derive(Clone, Copy)]
struct Source {
    value: Value,
    skip: u64,
    /// The load, store or fill that showed it.
    shown_by: Op,
}

enum Scan {
    Found(Source),
    Clobbered,
    /// Nothing on the way changes the bytes, which at the start of the block are here.
    Clear(Location),
}

struct Eliminator<'a> {
    aliases: Aliases<'a>,
    flow: &'a Flow,
    ssa: SsaBuilder<'a>,
    touches: Lists<Touch>,
    /// Each instruction's place among its block's touches.
    places: SecondaryMap<Value, Option<u32>>,
    /// What is left of the budget.
    steps: u32,
    /// The blocks searched from their end, and for which pointer and offset.
    visited: Vec<(Block, Value, i64)>,
    sources: Vec<(Block, Source)>,
}

impl Extension for Eliminator<'_> {
    fn visit(&mut self, builder: &mut Builder, inst: Value) -> bool {
        let Some(place) = self.places[inst] else { return true };
        self.steps = BUDGET;
        match builder.function[inst].op {
            Op::Load(access) if !access.volatile => {
                let query = Query { block: builder.block, access, ty: builder.ty(inst) };
                let known = self.loaded_value(builder, query, builder.function[inst].args[0], place as usize);
                known.inspect(|&value| builder.replace(inst, value)).is_none()
            }
            Op::Store(access) if !access.volatile => {
                !self.stores_what_is_there(builder, inst, access, place as usize)
            }
            _ => true,
        }
    }
}

impl Eliminator<'_> {
    fn stores_what_is_there(
        &mut self,
        builder: &mut Builder,
        store: Value,
        access: Access,
        place: usize,
    ) -> bool {
        let [address, value] = [0, 1].map(|index| builder.function[store].args[index]);
        if !matches!(builder.function[value].op, Op::Load(_)) {
            return false;
        }
        let location = Location::accessed(builder.function, address, access).as_target();
        let Scan::Found(source) = self.scan(builder.function, builder.block, place, location) else {
            return false;
        };
        // A store also gives memory its type, so the bytes must be known to have that type already.
        let has_type = match source.shown_by {
            Op::Store(earlier) => earlier == access,
            Op::Load(earlier) => earlier == access && access.class != TypeClass::Any && access.member != 0,
            _ => false,
        };
        has_type && source.value == value && source.skip == 0
    }

    fn loaded_value(
        &mut self,
        builder: &mut Builder,
        query: Query,
        address: Value,
        place: usize,
    ) -> Option<Value> {
        let (memory, ty) = (query.access.memory, query.ty);
        let location = Location::accessed(builder.function, address, query.access);
        if let Some(constant) = constant_data::load(builder, &location, memory, ty) {
            return Some(constant);
        }
        let source = match self.scan(builder.function, query.block, place, location) {
            Scan::Found(source) => source,
            Scan::Clobbered => return None,
            Scan::Clear(at_start) => match constant_data::load(builder, &at_start, memory, ty) {
                Some(constant) => return Some(constant),
                None => {
                    let is_same = (at_start.pointer, at_start.offset) == (location.pointer, location.offset);
                    self.source_on_entry(builder, query, at_start, is_same.then_some(place))?
                }
            },
        };
        Some(builder.extract(source.value, source.skip, memory, ty))
    }

    /// Searches backwards through the first `count` touches of `block`.
    fn scan(&mut self, function: &mut Function, block: Block, count: usize, mut location: Location) -> Scan {
        for touch in self.touches.get(block.index())[..count].iter().rev() {
            let Some(steps) = self.steps.checked_sub(1) else { return Scan::Clobbered };
            self.steps = steps;
            let touched = match (touch.op, touch.address) {
                (Op::Load(access), Some(address)) => Some(Location::accessed(function, address, access)),
                _ => Location::written_by(function, touch.inst),
            };
            let found = |function: &Function, value, skip| {
                Scan::Found(Source { value: function.resolve(value), skip, shown_by: touch.op })
            };
            match (touch.op, touched.and_then(|touched| touched.position_of(&location))) {
                (Op::Load(access), Some(skip)) if !access.volatile => {
                    return found(function, touch.inst, skip);
                }
                (Op::Load(_), _) => {}
                (Op::Store(access), Some(skip)) if !access.volatile => {
                    return found(function, function[touch.inst].args[1], skip);
                }
                (Op::Fill { byte, .. }, Some(_)) => {
                    let pattern = function.int(Type::I64, i64::from_le_bytes([byte; 8]));
                    return found(function, pattern, 0);
                }
                (Op::Copy { volatile: false, .. }, Some(skip)) => {
                    let from = Location::bytes(function, function[touch.inst].args[1], 0);
                    location = Location {
                        offset: from.offset.wrapping_add(skip as i64),
                        size: location.size,
                        ..from
                    };
                }
                (Op::Store(_), None)
                    if let Some(load) = self.stored_from(function, block, touch, location) =>
                {
                    return Scan::Found(Source { value: load, skip: 0, shown_by: function[load].op });
                }
                _ if self.aliases.may_write(function, touch.inst, &location) => return Scan::Clobbered,
                _ => {}
            }
        }
        Scan::Clear(location)
    }

    /// If `store` writes a value that was loaded from `location` with no write between, that load. The two are
    /// aligned and of one size, so the store either misses the location or leaves it as it is.
    fn stored_from(
        &self,
        function: &Function,
        block: Block,
        store: &Touch,
        location: Location,
    ) -> Option<Value> {
        let value = function.resolve(function[store.inst].args[1]);
        let (Op::Store(stored), Op::Load(loaded)) = (store.op, function[value].op) else { return None };
        let is_whole = |access: Access| {
            access.is_aligned() && !access.volatile && location.size == Some(access.size().into())
        };
        let is_same_place = Location::read_by(function, value)?.position_of(&location) == Some(0);
        if !is_same_place || !is_whole(stored) || !is_whole(loaded) || function[value].block != block.into() {
            return None;
        }
        let between =
            &self.touches.get(block.index())[self.places[value]? as usize..self.places[store.inst]? as usize];
        (between.len() <= NEARBY && between.iter().all(|touch| !touch.op.has_effect())).then_some(value)
    }

    /// What is at `location` on entry to the load's block. If `place` is given, the load may move up from there.
    fn source_on_entry(
        &mut self,
        builder: &mut Builder,
        query: Query,
        location: Location,
        place: Option<usize>,
    ) -> Option<Source> {
        self.visited.clear();
        self.sources.clear();
        let mut lacking = None;
        for &edge in self.flow.cfg.incoming(query.block) {
            let before = translate(builder.function, edge, location)?;
            let (visited, sources) = (self.visited.len(), self.sources.len());
            if !self.search(builder.function, query, edge.from, before) {
                let can_take_load = lacking.is_none() && self.can_move_up(builder, edge, place?);
                lacking = Some(can_take_load.then_some((edge.from, before))?);
                self.visited.truncate(visited);
                self.sources.truncate(sources);
            }
        }
        if let ([(_, only)], None) = (&self.sources[..], lacking) {
            return Some(*only);
        }

        let mut definitions = Vec::with_capacity(self.sources.len() + 1);
        for &(block, Source { value, skip, .. }) in &self.sources {
            let converted = match builder.function[value].op {
                Op::Int(_) | Op::Float(_) => builder.extract(value, skip, query.access.memory, query.ty),
                _ => Some(value).filter(|&value| skip == 0 && builder.ty(value) == query.ty)?,
            };
            definitions.push((block, converted));
        }
        definitions.first()?;
        if let Some((block, before)) = lacking {
            let mut there = Builder::new(builder.function, builder.context, block, builder.site);
            let address = there.binary_int(BinaryOp::Offset, before.pointer, before.offset);
            definitions.push((block, there.load(query.access, query.ty, address)));
        }
        let merged = placeholder(builder.function, query.block, query.ty);
        let was_searched = |block| block == query.block || self.visited.iter().any(|entry| entry.0 == block);
        self.ssa.resolve_within(builder.function, &definitions, &[merged], was_searched);
        let value = builder.function.resolve(merged);
        // A join of loads is extended as they are. Round a loop, the walk has not yet seen that.
        let loaded = Range::loaded(query.access.memory, query.ty);
        // What the branches above say of a value is of this trip, and the join may get it from the last.
        let anywhere = Knowledge::default();
        let is_extended =
            |&(_, value): &(Block, Value)| anywhere.range(builder.function, value).is_within(loaded);
        if query.ty.is_int()
            && builder.function[value].op == Op::Parameter
            && definitions.iter().all(is_extended)
        {
            builder.knowledge.set_here(value, builder.range(value).intersection(loaded));
        }
        Some(Source { value, skip: 0, shown_by: Op::Load(query.access) })
    }

    /// Whether a load at the end of `edge`'s source runs only when the one at `place` in its target would.
    fn can_move_up(&self, builder: &Builder, edge: EdgeId, place: usize) -> bool {
        let (cfg, target) = (&self.flow.cfg, edge.get(builder.function).target);
        let may_stop = |touch: &Touch| match touch.op {
            Op::Call(_) => Effects::of_call(builder.function, builder.context, touch.inst).observable,
            op => op == Op::Trap,
        };
        cfg.successors(edge.from).len() == 1
            && cfg.position(edge.from) < cfg.position(target)
            && !self.touches.get(target.index())[..place].iter().any(may_stop)
    }

    /// Whether every path to the end of `block` has a source for `location`. They are added to `sources`.
    fn search(&mut self, function: &mut Function, query: Query, block: Block, location: Location) -> bool {
        let key = (block, location.pointer, location.offset);
        if let Some(&earlier) = self.visited.iter().find(|entry| entry.0 == block) {
            return earlier == key;
        }
        self.visited.push(key);
        match self.scan(function, block, self.touches.get(block.index()).len(), location) {
            Scan::Found(source) => {
                self.sources.push((block, source));
                true
            }
            Scan::Clear(at_start) if block != Block::ENTRY && block != query.block => {
                self.flow.cfg.incoming(block).iter().all(|&edge| {
                    self.steps = self.steps.saturating_sub(1);
                    let before = translate(function, edge, at_start).filter(|_| self.steps > 0);
                    before.is_some_and(|before| self.search(function, query, edge.from, before))
                })
            }
            _ => false,
        }
    }
}

/// `location` at the start of a block, as it is known before `edge`; `None` if its pointer does not exist yet.
fn translate(function: &Function, edge: EdgeId, location: Location) -> Option<Location> {
    let edge = edge.get(function);
    if function[location.pointer].block != edge.target.into() {
        return Some(location);
    }
    let place =
        function[edge.target].parameters.iter().position(|&parameter| parameter == location.pointer)?;
    let argument = Location::bytes(function, edge.args[place], 0);
    Some(Location {
        pointer: argument.pointer,
        offset: argument.offset.wrapping_add(location.offset),
        ..location
    })
}
