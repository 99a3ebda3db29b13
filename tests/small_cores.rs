//! Cores that lack part of RV64G, the LP64 convention, and the other flags of bare-metal builds.

use crate::support::{Folder, HELLO, repository};
use object::{FileFlags, Object, elf};

const ENGINES: [&str; 2] = ["sim", "qemu"];

/// The macros that describe the machine under `flags`, as `compiler` lists them.
fn machine_macros(folder: &Folder, compiler: &str, flags: &str) -> Vec<String> {
    const NAMES: &str = "__riscv_m __riscv_a __riscv_f __riscv_d __riscv_c __riscv_mul __riscv_div __riscv_muldiv \
        __riscv_atomic __riscv_flen __riscv_fdiv __riscv_fsqrt __riscv_compressed __riscv_float_abi_soft \
        __riscv_float_abi_double __GCC_HAVE_SYNC_COMPARE_AND_SWAP_4 __GCC_ATOMIC_LONG_LOCK_FREE";
    let line = format!("{flags} -E -dM empty.c -o macros");
    if compiler == "gcc" {
        folder.cross_tool("gcc", &line);
    } else {
        folder.mcc(&line).succeeds();
    }
    let text = folder.text("macros");
    let is_wanted = |line: &&str| NAMES.split(' ').any(|name| line.split(' ').nth(1) == Some(name));
    let mut lines = Vec::from_iter(text.lines().filter(is_wanted).map(String::from));
    lines.sort();
    lines
}

#[test]
fn routines_compute_what_instructions_do() {
    let folder = Folder::with(&[]);
    let line = format!(
        "run --engine qemu --verify -w -DTRIALS=10000 '{}'",
        repository("tests/small_cores/arithmetic.mc").display()
    );
    let in_hardware = folder.mcc(&line).succeeds().output;
    assert_eq!(in_hardware.lines().count(), 44);
    for architecture in ["rv64i", "rv64im", "rv64imf"] {
        let in_software = folder.mcc(&format!("{line} -march={architecture}")).succeeds().output;
        assert_eq!(in_software, in_hardware, "{architecture}");
    }
}

/// The board's hart lacks what `-march=` lacks, so any such instruction would trap.
#[test]
fn each_extension_may_be_absent_alone() {
    let source = r#"
        #include <math.h>
        #include <setjmp.h>
        #include <stdatomic.h>
        #include <stdio.h>
        volatile long six = 6;
        atomic_long count;
        atomic_char small;
        jmp_buf place;
        int main(void) {
            if (!setjmp(place)) longjmp(place, 1);
            count += six * six / (six - 2);
            small -= 3;
            printf("%ld %d %g %g", count, small, sqrt(six * 1.5), fmaf(six, 0.25f, six));
        }"#;
    let folder = Folder::with(&[("main.mc", source)]);
    for architecture in ["rv64iafdc", "rv64imfdc", "rv64imafc", "rv64imac", "rv64ic_zba_zbb"] {
        for engine in ENGINES {
            let line = format!("run --board virt --engine {engine} --verify -march={architecture} main.mc");
            folder.mcc(&line).prints("9 253 3 7.5");
        }
    }
}

/// No float register is then an argument, or outlives a call.
#[test]
fn every_allocator_manages_floats_under_lp64() {
    let source = r#"
        #include <stdio.h>
        __attribute__((noinline)) float halve(float x) { return x / 2; }
        volatile float start = 3;
        int main(void) {
            float a = start, b = a * a, c = a + b, d = halve(c);
            printf("%g", a * b + c * halve(d));
        }"#;
    let folder = Folder::with(&[("main.mc", source)]);
    let allocators = mcc::phases().into_iter().find(|phase| phase.option == "--alloc").unwrap().names;
    assert!(allocators.len() > 10);
    for allocator in allocators {
        let line = format!("run --verify -march=rv64imf --regs 3 --alloc {allocator} main.mc");
        folder.mcc(&line).prints("63");
    }
}

#[test]
fn without_a_atomic_operations_hold_interrupts_off() {
    let source = r#"
        #include <stdatomic.h>
        #include <stdio.h>
        #define MTIME (*(volatile unsigned long *)0x200bff8)
        #define MTIMECMP (*(volatile unsigned long *)0x2004000)
        atomic_long total;
        volatile long ticks;
        __attribute__((interrupt)) static void tick(void) {
            total++;
            MTIMECMP = ++ticks < 2000 ? MTIME + 20 + ticks % 7 : -1;
        }
        int main(void) {
            __asm__ volatile("csrw mtvec, %0; csrs mie, %1; csrsi mstatus, 8" : : "r"(tick), "r"(1 << 7) : "memory");
            long own = 0;
            for (; ticks < 2000; own++) total++;
            printf("%ld %d", total - own, own > 2000);
        }"#;
    Folder::with(&[("main.mc", source)])
        .mcc("run --board virt --engine sim -march=rv64im main.mc")
        .prints("2000 1");
}

#[test]
fn the_macros_are_those_of_gcc() {
    let folder = Folder::with(&[("empty.c", "")]);
    let machines = [
        ("rv64i", "lp64"),
        ("rv64imac", "lp64"),
        ("rv64imf", "lp64"),
        ("rv64gc", "lp64"),
        ("rv64ifd", "lp64d"),
    ];
    for (architecture, abi) in machines {
        let flags = format!("-march={architecture} -mabi={abi}");
        assert_eq!(machine_macros(&folder, "mcc", &flags), machine_macros(&folder, "gcc", &flags), "{flags}");
    }
}

#[test]
fn the_abi_follows_the_extensions_unless_it_is_named() {
    let folder = Folder::with(&[("main.mc", HELLO)]);
    let names = "__riscv_float_abi_soft __riscv_float_abi_double";
    for flags in
        ["-march=rv64imafc", "-mcpu=sifive-s51", "--target=riscv64imac-unknown-none-elf", "-mabi=lp64"]
    {
        assert_eq!(folder.expand(flags, names), "1 __riscv_float_abi_double", "{flags}");
    }
    assert_eq!(folder.expand("-march=rv64ifd", names), "__riscv_float_abi_soft 1");
    folder.mcc("-mabi=lp64d -march=rv64imafc -c main.mc").exits_with(2).says("needs the d extension");
    folder.mcc("-mabi=lp64f -march=rv64imafc -c main.mc").exits_with(2).says("does not take `lp64f`");
}

#[test]
fn a_bare_target_is_not_linux() {
    let (folder, names) = (Folder::with(&[]), "__linux__ __linux linux __gnu_linux__ __unix__ __unix unix");
    assert_eq!(folder.expand("--target=riscv64-linux-gnu", names), "1 1 1 1 1 1 1");
    assert_eq!(
        folder.expand("--target=riscv64-unknown-elf", &format!("{names} __ELF__")),
        format!("{names} 1")
    );
    folder.mcc("--target=riscv64-unknown-elf -dumpmachine").prints("riscv64-unknown-elf\n");
}

#[test]
fn files_state_their_abi_and_extensions() {
    let folder = Folder::with(&[("main.mc", HELLO)]);
    for (flags, name) in [("-c", "main.o"), ("", "program"), ("-static-pie", "movable")] {
        folder.mcc(&format!("-march=rv64im {flags} main.mc -o {name}")).stays_quiet();
        let bytes = folder.read(name);
        let file = object::File::parse(&*bytes).unwrap();
        assert!(
            matches!(file.flags(), FileFlags::Elf { e_flags: elf::EF_RISCV_FLOAT_ABI_SOFT, .. }),
            "{name}"
        );
        assert!(String::from_utf8_lossy(&bytes).contains("rv64i2p1_m2p0_zicsr2p0_zifencei2p0\0"), "{name}");
    }
}

#[test]
fn objects_of_two_abis_do_not_link() {
    let folder = Folder::with(&[
        ("main.mc", HELLO),
        ("hard.c", "int one(void) { return 1; }"),
        ("data.c", "int two = 2;"),
    ]);
    folder.mcc("-march=rv64im -c main.mc").succeeds();
    folder.cross_tool("gcc", "-c hard.c data.c");
    let mixed = folder.mcc("-march=rv64im main.o hard.o").exits_with(1);
    mixed.says("hard.o").says("compiled with `-mabi=lp64d`, but `main.o` with `-mabi=lp64`");
    folder.mcc("main.o").exits_with(1).says("give the link the same `-march=` and `-mabi=`");
    // Data has no calling convention.
    folder.mcc("run -march=rv64im main.o data.o").prints("hello\n");
}

#[test]
fn the_assembler_refuses_what_gnu_as_does() {
    let folder = Folder::with(&[]);
    for (line, lacking, having) in [
        ("mul a0, a1, a2", "rv64iafdc", "m"),
        ("amoadd.w.aq a0, a1, (a2)", "rv64imfdc", "a"),
        ("flw fa0, 0(a0)", "rv64imac", "f"),
        ("frcsr a0", "rv64imac", "f"),
        ("fmv.d fa0, fa1", "rv64imafc", "d"),
        ("fcvt.s.d fa0, fa1", "rv64imafc", "d"),
        ("fld fa0, somewhere, t0", "rv64imafc", "d"),
        ("c.fld fa0, 0(a0)", "rv64imafc", "d"),
    ] {
        folder.write("refused.s", format!("{line}\n"));
        folder.write("allowed.s", format!(".option arch, +{having}\n{line}\n"));
        folder.write("turned-off.s", format!(".option arch, -{having}\n{line}\n"));
        let (flags, reason) =
            (format!("-march={lacking} -mabi=lp64"), format!("needs the {having} extension"));
        let gnu = folder.command("riscv64-linux-gnu-as", &format!("{flags} refused.s")).output().unwrap();
        assert!(!gnu.status.success(), "GNU as takes `{line}`");
        folder.mcc(&format!("as {flags} refused.s")).exits_with(1).says(&reason);
        folder.mcc(&format!("as {flags} allowed.s")).stays_quiet();
        folder.mcc("as -march=rv64gc turned-off.s").exits_with(1).says(&reason);
    }
}

#[test]
fn text_for_a_small_core_reads_back() {
    let folder = Folder::with(&[]);
    folder.write("main.mc", std::fs::read(repository("tests/small_cores/arithmetic.mc")).unwrap());
    for machine in ["-march=rv64i -mabi=lp64", "-march=rv64imf -mabi=lp64"] {
        folder.mcc(&format!("-w {machine} -S main.mc")).succeeds();
        folder.cross_tool("as", &format!("{machine} main.s"));
        for form in ["ir", "mir"] {
            folder.mcc(&format!("-w {machine} --emit {form} main.mc -o text.{form}")).succeeds();
            folder.mcc(&format!("{machine} --verify -c text.{form}")).stays_quiet();
        }
    }
    // The text names its architecture, and so its ABI.
    folder.mcc("-c main.s").stays_quiet();
    folder.mcc("-march=rv64imf main.o").stays_quiet();
    folder.mcc("-march=rv64im -c text.mir").exits_with(1).says("needs the f extension");
}

#[test]
fn an_operand_needs_a_register_that_the_core_has() {
    let source = "TYPE twice(TYPE x) {\n__asm__(\"fadd.s %0, %0, %0\" : \"+f\"(x)); return x; }";
    let folder = Folder::with(&[("main.mc", source)]);
    folder.mcc("-march=rv64im -DTYPE=float -c main.mc").exits_with(1).says("f extension").says("main.mc:2");
    folder.mcc("-march=rv64imf -DTYPE=double -c main.mc").exits_with(1).says("d extension");
    folder.mcc("-march=rv64imf -DTYPE=float --verify -c main.mc").stays_quiet();
}

#[test]
fn the_support_routines_need_no_library() {
    let source = r#"
        volatile long six = 6;
        _Atomic int count;
        void *memmove(void *to, const void *from, unsigned long size) {
            for (unsigned long i = 0; i < size; i++) ((char *)to)[i] = ((const char *)from)[i];
            return to;
        }
        void *memcpy(void *, const void *, unsigned long) __attribute__((alias("memmove")));
        int memcmp(const void *a, const void *b, unsigned long size) { __builtin_trap(); }
        void boot(void) {
            float quarter = 1.5f / six;
            _Complex long double z = __builtin_complex(0.0L, (long double)six);
            count += six * six % (six + 1) + (long)(quarter * 8.0 + 1.0L) - __real__(z * z);
            count += ((__int128)six << 64) / ((__int128)six << 63);
            *(volatile int *)0x100000 = count << 16 | 0x3333;
        }
        __asm__(".text\n.globl _start\n_start: li sp, 0x80400000\ncall boot");"#;
    let folder = Folder::with(&[("main.mc", source)]);
    folder.mcc("-march=rv64i -ffreestanding -c main.mc").succeeds();
    folder.mcc("-march=rv64i -nostdlib main.o").exits_with(1).says("undefined symbol `__muldi3`");
    folder.mcc("-march=rv64i -nostdlib --board virt main.o -lgcc -o by-driver").stays_quiet();
    // The linker alone learns the machine from the object.
    folder.mcc("ld -Ttext 0x80000000 --gc-sections main.o -lgcc -o by-linker").stays_quiet();
    for image in ["by-driver", "by-linker"] {
        folder.mcc(&format!("run --board virt -march=rv64i {image}")).exits_with(42);
    }
    folder.write("hello.mc", HELLO);
    folder.mcc("-march=rv64i -nostdlib -e main hello.mc -lgcc").exits_with(1).says("undefined symbol");
}

#[test]
fn both_code_models_reach_low_and_high_addresses() {
    let source = r#"
        extern int absent __attribute__((weak));
        int seven = 7;
        int main(void) { return &absent ? 1 : *(volatile int *)&seven; }"#;
    let folder = Folder::with(&[("main.mc", source)]);
    for model in ["medlow", "medany"] {
        assert_eq!(folder.expand(&format!("-mcmodel={model}"), &format!("__riscv_cmodel_{model}")), "1");
        for place in ["", "--board virt"] {
            folder.mcc(&format!("run -mcmodel={model} {place} main.mc")).exits_with(7);
        }
    }
    folder.mcc("-mcmodel=large main.mc").exits_with(2).says("does not support `-mcmodel=large`");
}

#[test]
fn what_may_be_misaligned_is_accessed_by_bytes() {
    let source = r#"
        struct __attribute__((packed)) odd { char tag; long number; double real; };
        void copy(struct odd *to, const struct odd *from) { *to = *from; }
        void update(struct odd *it) { it->real += it->number++; }
        long read(const char *bytes) { long n; __builtin_memcpy(&n, bytes, sizeof n); return n; }
        void clear(char *bytes) { __builtin_memset(bytes, 0, 8); }"#;
    let folder = Folder::with(&[("main.mc", source)]);
    for architecture in ["rv64gc", "rv64im"] {
        let text =
            folder.mcc(&format!("-mstrict-align -march={architecture} -S main.mc -o -")).succeeds().output;
        let accesses =
            Vec::from_iter(text.lines().filter(|line| line.ends_with(')') && !line.ends_with("(sp)")));
        assert!(accesses.len() >= 48, "{text}");
        for line in accesses {
            assert!(matches!(line.split_whitespace().next(), Some("lb" | "lbu" | "sb")), "{line}");
        }
    }
}

#[test]
fn the_linker_alone_takes_the_extensions_that_every_object_has() {
    let start = ".globl _start\n_start: li sp, 0x80100000\ncall main\nli a1, 0x100000\nslli a0, a0, 16\n\
        li a2, 0x3333\nor a0, a0, a2\nsw a0, 0(a1)\n.option push\n.option arch, +m\nmul a0, a0, a0\n.option pop\n";
    let main = "volatile double x = 6; int main(void) { return x * 7; }";
    let folder = Folder::with(&[("start.s", start), ("main.c", main)]);
    folder.mcc("-march=rv64i -c start.s main.c").succeeds();
    folder.mcc("ld --no-relax -Ttext=0x80000000 start.o main.o -lgcc -o image").succeeds();
    folder.mcc("run --board virt -march=rv64i --engine sim image").exits_with(42);
}

#[test]
fn without_d_no_integer_passes_through_a_floating_point_register() {
    let program = repository("tests/programs/valid/loop_carried_swaps.mc");
    Folder::with(&[])
        .mcc(&format!("test {} --engine sim -march=rv64imafc --regs 4", program.display()))
        .succeeds();
}
