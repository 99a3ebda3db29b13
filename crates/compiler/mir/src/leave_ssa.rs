//! Leaving SSA form: block parameters become copies at the end of each predecessor.
//!
//! A jump sets all parameters at once, so its copies must be ordered such that
//! none overwrites what a later one reads, and a cycle needs a temporary:
//!
//!   `jump b, a -> loop(a, b)`  becomes  `t = a; a = b; b = t; jump -> loop`
//!
//! Needs: no critical edges, so a copy runs only on the edge that it belongs to.

use crate::{Form, Function, Inst};
use smallvec::{SmallVec, smallvec};

/// Turns SSA form into [`Form::Virtual`]. A function in another form is left alone.
pub fn leave_ssa(function: &mut Function) {
    if function.form != Form::Ssa {
        return;
    }
    for block in function.blocks.keys() {
        let &[target] = function[block].successors.as_slice() else { continue };
        if function[target].parameters.is_empty() {
            continue;
        }
        let mut jump = function[block].insts.pop().expect("every block has a terminator");
        let mut moves: Vec<_> = function[target].parameters.iter().copied().zip(jump.used()).collect();
        moves.retain(|(to, from)| to != from);
        jump.operands.clear();
        let mut copies = Vec::new();
        sequentialise(&mut moves, |step| match step {
            MoveStep::Single(to, from) => copies.push((to, from)),
            MoveStep::Cycle(places) => {
                let saved = function.vregs.push(function[places[0]]);
                copies.extend(rotation(places, saved));
            }
        });
        for (to, from) in copies {
            let copy = function.adopt(Inst::copy(to, from, jump.site));
            function[block].insts.push(copy);
        }
        function[block].insts.push(jump);
    }
    for block in function.blocks.values_mut() {
        block.parameters.clear();
    }
    function.form = Form::Virtual;
}

/// A part of a parallel move that can be done on its own.
#[derive(Clone, Copy, Debug)]
pub enum MoveStep<'a, T> {
    /// Set the first place from the second.
    Single(T, T),
    /// Set each place from the next, and the last from what the first held. See [`rotation`].
    Cycle(&'a [T]),
}

/// Orders the `(to, from)` pairs of a parallel move. No two have the same `to`, and none is its own `from`.
pub fn sequentialise<T: Copy + Ord>(moves: &mut [(T, T)], mut emit: impl FnMut(MoveStep<T>)) {
    const DONE: u32 = u32::MAX;
    moves.sort_unstable();
    let writer_of = |place: T| moves.binary_search_by_key(&place, |pair| pair.0).ok();
    // For each move, how many others have yet to read the place that it writes.
    let mut readers: SmallVec<[u32; 16]> = smallvec![0; moves.len()];
    for writer in moves.iter().filter_map(|pair| writer_of(pair.1)) {
        readers[writer] += 1;
    }
    for start in 0..moves.len() {
        let mut next = Some(start);
        while let Some(index) = next.filter(|&index| readers[index] == 0) {
            let (to, from) = moves[index];
            emit(MoveStep::Single(to, from));
            readers[index] = DONE;
            next = writer_of(from).inspect(|&writer| readers[writer] -= 1);
        }
    }
    for start in 0..moves.len() {
        let mut places = SmallVec::<[T; 8]>::new();
        let mut next = Some(start);
        while let Some(index) = next.filter(|&index| readers[index] != DONE) {
            places.push(moves[index].0);
            readers[index] = DONE;
            next = writer_of(moves[index].1);
        }
        if !places.is_empty() {
            emit(MoveStep::Cycle(&places));
        }
    }
}

/// The `(to, from)` moves that carry out a [`MoveStep::Cycle`] with the help of `spare`.
pub fn rotation<T: Copy>(places: &[T], spare: T) -> impl Iterator<Item = (T, T)> {
    let targets = std::iter::once(spare).chain(places.iter().copied());
    targets.zip(places.iter().copied().chain([spare]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_parallel_move_of_five_places_is_ordered_correctly() {
        for code in 0..5usize.pow(5) {
            let sources = [1, 5, 25, 125, 625].map(|unit| code / unit % 5);
            let mut moves: Vec<_> = sources.into_iter().enumerate().filter(|(to, from)| to != from).collect();
            let mut places = [0, 1, 2, 3, 4, 5];
            sequentialise(&mut moves, |step| match step {
                MoveStep::Single(to, from) => places[to] = places[from],
                MoveStep::Cycle(cycle) => rotation(cycle, 5).for_each(|(to, from)| places[to] = places[from]),
            });
            assert_eq!(places[..5], sources);
        }
    }
}
