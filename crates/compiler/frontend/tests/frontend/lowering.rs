//! What lowering tells the optimiser and the back end.

use crate::{compile, compile_with, options};
use mcc_frontend::Options;
use mcc_ir::{Access, Exit, Inlining, Inst, Linkage, MemoryType, Module, Op, Parameter, TypeClass, UnaryOp};

fn insts(module: &Module) -> impl Iterator<Item = &Inst> {
    module.functions.iter().flat_map(|function| function.insts().map(|value| &function[value]))
}

/// The stores of a function with this body, which has no variables of its own.
fn stores(body: &str, options: &Options) -> Vec<Access> {
    let declarations = "struct S { int a, b, list[4]; char c; unsigned bits : 4; char after; } *s;
        struct __attribute__((packed)) { char c; int list[2]; } *packed;
        union { int i; struct S s; } *u; volatile long *v; int *p, i;";
    let module = compile_with(format!("{declarations} void f(void) {{ {body} }}"), options).clean();
    insts(&module)
        .filter_map(|inst| if let Op::Store(access) = inst.op { Some(access) } else { None })
        .collect()
}

#[test]
fn accesses_exclude_each_other_only_where_c_says_so() {
    for (body, excluded) in [
        ("s->a = 1; s->b = 1;", true),
        ("s->a = 1; s->list[i] = 1;", true),
        ("*p = 1; *v = 1;", true),
        ("s->a = 1; *p = 1;", false),
        ("s->a = 1; s[1].a = 1;", false),
        ("s->c = 1; *v = 1;", false),
        ("u->s.list[i] = 1; *v = 1;", false),
        ("typedef int __attribute__((may_alias)) any; *(any *)v = 1; *v = 1;", false),
    ] {
        let accesses = stores(body, &options());
        assert_eq!(accesses[0].excludes(accesses[1]), excluded, "{body}");
    }
    let loose = stores("s->a = 1;", &Options { strict_aliasing: false, ..options() });
    assert_eq!((loose[0].class, loose[0].member), (TypeClass::Any, 0));
}

#[test]
fn accesses_know_their_alignment_and_volatility() {
    let accesses = stores("packed->list[i] = 1; s->list[i] = 1; *v = 1;", &options());
    assert_eq!(
        accesses.iter().map(|a| (a.align, a.volatile)).collect::<Vec<_>>(),
        [(1, false), (4, false), (8, true)]
    );
}

#[test]
fn a_bit_field_store_leaves_ordinary_members_alone() {
    assert_eq!(
        stores("s->bits = 1;", &options()).iter().map(|access| access.size()).collect::<Vec<_>>(),
        [1]
    );
}

#[test]
fn options_decide_overflow_and_contraction() {
    let source =
        "int i; unsigned u; double d; void f(void) { i = i + 1; u = u + 1; d += d * d; d = d * d - 1; }";
    let count = |options: &Options| {
        let module = compile_with(source, options).clean();
        (
            insts(&module).filter(|inst| inst.no_signed_wrap).count(),
            insts(&module).filter(|inst| inst.op == Op::Fma).count(),
        )
    };
    assert_eq!(count(&options()), (1, 2));
    assert_eq!(count(&Options { wrapv: true, fp_contract: false, ..options() }), (0, 0));
}

#[test]
fn linkage_follows_c99() {
    let source = "inline int here(void) { return 1; } extern inline int shared(void) { return here(); }
        static inline int unused(void) { return 3; } __attribute__((weak)) int fallback;
        __attribute__((used)) static const int kept = 1;";
    let module = compile(source).clean();
    let symbols: Vec<_> =
        module.symbols.values().map(|symbol| (symbol.name.as_str(), symbol.linkage)).collect();
    use Linkage::{Global, Local, Weak};
    assert_eq!(symbols, [("shared", Global), ("fallback", Weak), ("kept", Local), ("here", Local)]);
    assert_eq!(module.data.iter().map(|data| data.read_only).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn attributes_and_library_names_are_passed_on() {
    let source = "int _setjmp(void *); double sqrt(double); void stop(void) __attribute__((noreturn));
        __attribute__((noinline)) double f(int *restrict p, double d) {
            if (__builtin_expect(_setjmp(p) != 0, 0)) stop();
            return sqrt(d);
        }";
    let module = compile(source).clean();
    let function = &module.functions[0];
    assert_eq!((function.attributes.inlining, function.attributes.restrict.len()), (Inlining::Never, 1));
    assert!(function.calls_returns_twice());
    assert!(insts(&module).any(|inst| inst.op == Op::Unary(UnaryOp::FloatSqrt)));
    let rare = function
        .blocks
        .values()
        .flat_map(|block| &block.terminator.edges)
        .find(|edge| edge.unlikely)
        .unwrap();
    assert_eq!(function[rare.target].terminator.exit, Exit::Unreachable);
}

#[test]
fn aggregates_list_the_scalars_that_a_convention_may_use() {
    use MemoryType::{F32, F64, U8, U16};
    for (members, expected) in [
        ("float a[2];", &[(0, F32), (4, F32)][..]),
        ("char a; struct {} e; struct { double d; } s;", &[(0, U8), (8, F64)]),
        ("float a; int : 0; long b : 9;", &[(0, F32), (4, U16)]),
        ("float a, b, c;", &[]),
        ("float a; void *p;", &[]),
        ("union { float a; };", &[]),
    ] {
        let module = compile(format!("struct S {{ {members} }}; void f(struct S s) {{}}")).clean();
        let Parameter::Aggregate(aggregate) = &module.functions[0].signature.parameters[0] else {
            panic!("{members}")
        };
        assert_eq!(
            aggregate.fields.iter().map(|field| (field.offset, field.memory)).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn every_instruction_has_a_span() {
    let module = compile(include_str!("programs/statements.mc")).clean();
    assert!(insts(&module).all(|inst| inst.site.span != mcc_source::Span::NONE));
}

#[test]
fn a_range_designator_runs_its_value_once() {
    let module = compile("int g(void); int f(void) { int a[4] = { [0 ... 3] = g() }; return a[0]; }").clean();
    assert_eq!(insts(&module).filter(|inst| matches!(inst.op, Op::Call(_))).count(), 1);
}
