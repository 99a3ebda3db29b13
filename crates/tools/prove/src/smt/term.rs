//! Terms of SMT-LIB, each stored once.
//!
//! Building a term that exists gives the same [`Term`], and a few identities are applied on the way.
//! So whatever a pass left alone is one term on both sides, and many proofs need no solver.

use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::collections::BTreeMap;

/// A truth value, or a bit vector of at most 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, derive_more::Display)]
#[display("t{_0}")]
pub struct Term(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Head {
    Constant(u64),
    /// An operator of SMT-LIB.
    Operator(&'static str),
    /// The bits from this one up.
    Extract(u32),
    SignExtend,
    /// A function that the query declares or defines, by its place among the names. It may have no arguments.
    Function(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Node {
    head: Head,
    /// Zero for a truth value.
    width: u32,
    args: Vec<Term>,
}

#[derive(Default)]
struct Table {
    nodes: Vec<Node>,
    terms: FxHashMap<Node, Term>,
    names: Vec<String>,
}

/// All the terms of one proof.
#[derive(Default)]
pub struct Terms(RefCell<Table>);

fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width.max(1))
}

fn as_signed(width: u32, bits: u64) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

impl Terms {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.0.borrow().nodes.len()
    }

    fn make(&self, head: Head, width: u32, args: &[Term]) -> Term {
        let Table { nodes, terms, .. } = &mut *self.0.borrow_mut();
        *terms.entry(Node { head, width, args: args.into() }).or_insert_with_key(|node| {
            nodes.push(node.clone());
            Term(nodes.len() as u32 - 1)
        })
    }

    fn node(&self, term: Term) -> Node {
        self.0.borrow().nodes[term.0 as usize].clone()
    }

    pub fn width(&self, term: Term) -> u32 {
        self.0.borrow().nodes[term.0 as usize].width
    }

    /// Its bits, if it is a constant. True is 1.
    pub fn value(&self, term: Term) -> Option<u64> {
        if let Head::Constant(bits) = self.0.borrow().nodes[term.0 as usize].head { Some(bits) } else { None }
    }

    pub fn is_false(&self, term: Term) -> bool {
        self.value(term) == Some(0)
    }

    fn operands<const N: usize>(&self, term: Term, operator: &'static str) -> Option<[Term; N]> {
        let node = &self.0.borrow().nodes[term.0 as usize];
        node.args[..].try_into().ok().filter(|_| node.head == Head::Operator(operator))
    }

    pub fn constant(&self, width: u32, bits: u64) -> Term {
        self.make(Head::Constant(bits & mask(width)), width, &[])
    }

    pub fn word(&self, bits: u64) -> Term {
        self.constant(64, bits)
    }

    /// A constant as wide as `model`.
    pub fn like(&self, model: Term, bits: u64) -> Term {
        self.constant(self.width(model), bits)
    }

    pub fn truth(&self, holds: bool) -> Term {
        self.constant(0, holds.into())
    }

    /// The function `name` of `args`. With none, it is an unknown.
    pub fn call(&self, name: &str, width: u32, args: &[Term]) -> Term {
        let known = self.0.borrow().names.iter().position(|known| known == name);
        let index = known.unwrap_or_else(|| {
            self.0.borrow_mut().names.push(name.into());
            self.0.borrow().names.len() - 1
        });
        self.make(Head::Function(index), width, args)
    }

    pub fn not(&self, a: Term) -> Term {
        match (self.value(a), self.operands(a, "not")) {
            (Some(bits), _) => self.truth(bits == 0),
            (_, Some([inner])) => inner,
            _ => self.make(Head::Operator("not"), 0, &[a]),
        }
    }

    pub fn and(&self, a: Term, b: Term) -> Term {
        match (self.value(a), self.value(b)) {
            (Some(0), _) | (_, Some(1)) => a,
            (Some(1), _) | (_, Some(0)) => b,
            _ if a == b => a,
            _ if a == self.not(b) => self.truth(false),
            _ => self.make(Head::Operator("and"), 0, &[a, b]),
        }
    }

    pub fn or(&self, a: Term, b: Term) -> Term {
        // (g and c) or (g and not c) => g, which is how the two sides of a branch meet.
        if let (Some([g, c]), Some([h, d])) = (self.operands(a, "and"), self.operands(b, "and"))
            && g == h
            && c == self.not(d)
        {
            return g;
        }
        self.not(self.and(self.not(a), self.not(b)))
    }

    pub fn any(&self, terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(self.truth(false), |sum, term| self.or(sum, term))
    }

    pub fn all(&self, terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(self.truth(true), |sum, term| self.and(sum, term))
    }

    /// `a` if `condition` holds, and otherwise `b`.
    pub fn ite(&self, condition: Term, a: Term, b: Term) -> Term {
        match (self.value(condition), self.operands(condition, "not")) {
            (Some(0), _) => b,
            (Some(_), _) => a,
            _ if a == b => a,
            (_, Some([inner])) => self.ite(inner, b, a),
            _ if self.width(a) == 0 => self.or(self.and(condition, a), self.and(self.not(condition), b)),
            _ => self.make(Head::Operator("ite"), self.width(a), &[condition, a, b]),
        }
    }

    /// `term` as something unknown, if anything, plus a constant.
    fn split(&self, term: Term) -> (Option<Term>, u64) {
        match (self.value(term), self.operands(term, "bvadd")) {
            (Some(bits), _) => (None, bits),
            (_, Some([rest, last])) if let Some(bits) = self.value(last) => (Some(rest), bits),
            _ => (Some(term), 0),
        }
    }

    fn join(&self, width: u32, rest: Option<Term>, bits: u64) -> Term {
        match rest {
            None => self.constant(width, bits),
            Some(rest) if bits & mask(width) == 0 => rest,
            Some(rest) => self.make(Head::Operator("bvadd"), width, &[rest, self.constant(width, bits)]),
        }
    }

    /// Constants go outermost, so that the distance between two addresses is plain to see.
    pub fn add(&self, a: Term, b: Term) -> Term {
        let ((x, first), (y, second), width) = (self.split(a), self.split(b), self.width(a));
        let rest = match (x, y) {
            (Some(x), Some(y)) => Some(self.make(Head::Operator("bvadd"), width, &[x.min(y), x.max(y)])),
            _ => x.or(y),
        };
        self.join(width, rest, first.wrapping_add(second))
    }

    pub fn plus(&self, a: Term, bits: u64) -> Term {
        self.add(a, self.like(a, bits))
    }

    pub fn sub(&self, a: Term, b: Term) -> Term {
        let ((x, first), (y, second), width) = (self.split(a), self.split(b), self.width(a));
        let rest = match (x, y) {
            _ if x == y => None,
            (_, Some(y)) => Some(self.make(Head::Operator("bvsub"), width, &[self.join(width, x, 0), y])),
            (_, None) => x,
        };
        self.join(width, rest, first.wrapping_sub(second))
    }

    /// `bvand`, `bvor`, `bvxor`, `bvmul`, or a shift by less than the width.
    pub fn binary(&self, operator: &'static str, a: Term, b: Term) -> Term {
        let width = self.width(a);
        let is_commutative = !matches!(operator, "bvshl" | "bvlshr" | "bvashr");
        match (operator, self.value(a), self.value(b)) {
            (_, Some(x), Some(y)) => self.like(
                a,
                match operator {
                    "bvand" => x & y,
                    "bvor" => x | y,
                    "bvxor" => x ^ y,
                    "bvmul" => x.wrapping_mul(y),
                    "bvshl" => x << (y % 64),
                    "bvlshr" => x >> (y % 64),
                    _ => (as_signed(width, x) >> (y % 64)) as u64,
                },
            ),
            (_, Some(_), None) if is_commutative => self.binary(operator, b, a),
            (_, None, None) if is_commutative && b < a => self.binary(operator, b, a),
            ("bvand" | "bvmul", _, Some(0)) => b,
            (_, _, Some(0)) => a,
            ("bvmul", _, Some(factor)) if factor.is_power_of_two() => {
                self.binary("bvshl", a, self.like(a, factor.ilog2().into()))
            }
            _ => self.make(Head::Operator(operator), width, &[a, b]),
        }
    }

    /// The same, with a constant on the right.
    pub fn with(&self, operator: &'static str, a: Term, bits: u64) -> Term {
        self.binary(operator, a, self.like(a, bits))
    }

    pub fn equal(&self, a: Term, b: Term) -> Term {
        let ((x, first), (y, second)) = (self.split(a), self.split(b));
        if x == y {
            return self.truth(first == second);
        }
        // (c ? 1 : 0) == 0 => not c
        if let (Some([condition, then, otherwise]), Some(_)) = (self.operands(a, "ite"), self.value(b))
            && self.value(then).and(self.value(otherwise)).is_some()
        {
            return self.ite(condition, self.equal(then, b), self.equal(otherwise, b));
        }
        self.make(Head::Operator("="), 0, &[a.min(b), a.max(b)])
    }

    pub fn is(&self, a: Term, bits: u64) -> Term {
        self.equal(a, self.like(a, bits))
    }

    /// Less, as unsigned numbers.
    pub fn below(&self, a: Term, b: Term) -> Term {
        match (self.value(a), self.value(b)) {
            (Some(x), Some(y)) => self.truth(x < y),
            (_, Some(0)) => self.truth(false),
            _ => self.make(Head::Operator("bvult"), 0, &[a, b]),
        }
    }

    /// Less, as signed numbers.
    pub fn less(&self, a: Term, b: Term) -> Term {
        match (self.value(a), self.value(b)) {
            (Some(x), Some(y)) => self.truth(as_signed(self.width(a), x) < as_signed(self.width(a), y)),
            _ => self.make(Head::Operator("bvslt"), 0, &[a, b]),
        }
    }

    /// The `width` bits of `a` from the bit `low` up.
    pub fn extract(&self, a: Term, low: u32, width: u32) -> Term {
        let node = self.node(a);
        let part = |term| self.extract(term, low, width);
        match (node.head, &node.args[..]) {
            _ if width == node.width => a,
            (Head::Constant(bits), _) => self.constant(width, bits >> low),
            (Head::Extract(start), &[whole]) => self.extract(whole, start + low, width),
            (Head::SignExtend, &[lower]) | (Head::Operator("concat"), &[_, lower])
                if low + width <= self.width(lower) =>
            {
                part(lower)
            }
            (Head::Operator("concat"), &[upper, lower]) if low >= self.width(lower) => {
                self.extract(upper, low - self.width(lower), width)
            }
            _ => self.make(Head::Extract(low), width, &[a]),
        }
    }

    pub fn concat(&self, upper: Term, lower: Term) -> Term {
        let (high, low) = (self.node(upper), self.node(lower));
        let width = high.width + low.width;
        match (high.head, low.head) {
            (Head::Constant(x), Head::Constant(y)) => self.constant(width, x << low.width | y),
            // Neighbouring parts of one term, as when it is copied byte by byte.
            (Head::Extract(x), Head::Extract(y)) if high.args == low.args && x == y + low.width => {
                self.extract(low.args[0], y, width)
            }
            _ => self.make(Head::Operator("concat"), width, &[upper, lower]),
        }
    }

    /// `a` cut or extended to `width` bits.
    pub fn resize(&self, a: Term, width: u32, is_signed: bool) -> Term {
        let from = self.width(a);
        match self.value(a) {
            _ if width <= from => self.extract(a, 0, width),
            _ if !is_signed => self.concat(self.constant(width - from, 0), a),
            Some(bits) => self.constant(width, as_signed(from, bits) as u64),
            None => self.make(Head::SignExtend, width, &[a]),
        }
    }

    /// The commands that assert `formula`, and make the unknowns `w0`, `w1` and so on equal to `wanted`.
    /// `body` may define a function, over `x0`, `x1` and so on; the others are left unknown.
    pub fn assertion(&self, formula: Term, wanted: &[Term], body: impl Fn(&str) -> Option<String>) -> String {
        let Table { nodes, names, .. } = &*self.0.borrow();
        let mut is_needed = vec![false; nodes.len()];
        let mut work = [&[formula], wanted].concat();
        while let Some(term) = work.pop() {
            if !std::mem::replace(&mut is_needed[term.0 as usize], true) {
                work.extend(&nodes[term.0 as usize].args);
            }
        }
        let sort = |term: Term| match nodes[term.0 as usize].width {
            0 => "Bool".into(),
            width => format!("(_ BitVec {width})"),
        };
        // Terms are named by `let`. z3 expands a `define-fun` anew at each use, which is far slower.
        let (mut declarations, mut bindings) = (BTreeMap::new(), Vec::new());
        for (term, Node { head, width, args }) in
            (0..).map(Term).zip(nodes).filter(|it| is_needed[it.0.0 as usize])
        {
            let head = match *head {
                Head::Constant(bits) if *width == 0 => (bits == 1).to_string(),
                Head::Constant(bits) => format!("(_ bv{bits} {width})"),
                Head::Operator(operator) => operator.into(),
                Head::Extract(low) => format!("(_ extract {} {low})", low + width - 1),
                Head::SignExtend => format!("(_ sign_extend {})", width - nodes[args[0].0 as usize].width),
                Head::Function(name) => {
                    // The dot keeps the name apart from those of SMT-LIB.
                    let (symbol, sorts) = (format!("|{}.|", names[name]), args.iter().map(|&arg| sort(arg)));
                    declarations.entry(name).or_insert_with(|| match body(&names[name]) {
                        Some(body) => {
                            let list: String =
                                sorts.enumerate().map(|(at, sort)| format!("(x{at} {sort})")).collect();
                            format!("(define-fun {symbol} ({list}) {} {body})\n", sort(term))
                        }
                        None => {
                            format!("(declare-fun {symbol} ({}) {})\n", sorts.collect::<String>(), sort(term))
                        }
                    });
                    symbol
                }
            };
            let operands: String = args.iter().map(|arg| format!(" {arg}")).collect();
            let value = if args.is_empty() { head } else { format!("({head}{operands})") };
            bindings.push(format!("(let (({term} {value}))\n"));
        }
        let (mut text, mut equations) = (declarations.into_values().collect::<String>(), String::new());
        for (place, &term) in wanted.iter().enumerate() {
            text += &format!("(declare-const w{place} {})\n", sort(term));
            equations += &format!(" (= w{place} {term})");
        }
        text + &format!(
            "(assert {}(and {formula}{equations}){})\n",
            bindings.concat(),
            ")".repeat(bindings.len())
        )
    }
}
