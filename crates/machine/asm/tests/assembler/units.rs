//! Units as the compiler builds them: the object and the text must describe the same program.

use crate::tools::{assemble, elf, gnu_as, gnu_ld, run, section};
use mcc_asm::{Address, Binding, Item, ORIGINS_SECTION, Origin, Section, SectionKind, Unit, Width};
use mcc_target::{Instruction, Isa, Opcode, Reg, load_constant};
use object::{Object, ObjectSection, ObjectSymbol};

/// A program with every kind of item, which exits with 42.
fn example(isa: Isa) -> Unit {
    let mut unit = Unit::new(isa);
    unit.file_name = Some("example.mc".into());
    let [start, finish, numbers, pointer, total, huge, absent, odd] =
        ["_start", "finish", "numbers", ".L1", "a0", "huge", "absent", "odd name"]
            .map(|name| unit.symbol(name));
    (unit[start].binding, unit[absent].binding) = (Binding::Global, Binding::Weak);
    unit.add_object(numbers, false, 4, vec![Item::Bytes(vec![1, 0, 0, 0, 40, 0, 0, 0, 2, 0, 0, 0])]);
    unit.add_object(pointer, false, 8, vec![Item::pointer(Address::new(numbers, 4))]);
    unit.add_object(total, true, 4, vec![Item::Zeros(4)]);
    unit.add_object(huge, true, 16, vec![Item::Zeros(1 << 30)]);
    unit.add_object(
        odd,
        true,
        1,
        vec![Item::Bytes(b"\"\\\n\x01\xff1\0".into()), Item::Bytes(b"# ; \"\r1\0".into())],
    );
    let [table, wrong, right] = [(); 3].map(|()| unit.new_label());
    let access = |opcode, data, address| Item::Access { opcode, data, scratch: Reg::T0, address };
    let add = |rd, rs1, rs2| Item::from(Instruction::binary(Opcode::Add, rd, rs1, rs2));
    let body = vec![
        Item::Relax(false),
        Item::LoadAddress(Reg::GP, unit.symbol("__global_pointer$").into()),
        Item::Relax(true),
        Item::Comment("two\nlines".into()),
        access(Opcode::Ld, Reg::T0, pointer.into()),
        Item::Origin(Origin::Reload),
        Instruction::unary(Opcode::Lw, Reg::A0, Reg::T0).into(),
        Item::Remark("forty".into()),
        Item::LoadAddress(Reg::A1, table.into()),
        Instruction::immediate(Opcode::Lw, Reg::A2, Reg::A1, 4).into(),
        add(Reg::A1, Reg::A1, Reg::A2),
        Instruction::unary(Opcode::Jalr, Reg::ZERO, Reg::A1).into(),
        Item::Label(wrong),
        Item::call(finish),
        Item::Label(right),
        Item::Origin(Origin::Spill),
        access(Opcode::Sw, Reg::A0, total.into()),
        Item::LoadGot(Reg::A0, absent.into()),
        Item::Origin(Origin::Rematerialised),
        access(Opcode::Lw, Reg::A1, Address::new(numbers, 8)),
        access(Opcode::Lw, Reg::A2, total.into()),
        add(Reg::A0, Reg::A0, Reg::A1),
        add(Reg::A0, Reg::A0, Reg::A2),
        Item::tail(finish),
    ];
    unit.add_function(start, 2, body);
    let mut items = vec![Item::Align(4), Item::Label(table)];
    items.extend([wrong, right].map(|target| Item::Difference(Width::Word, target.into(), table.into())));
    unit.sections.push(Section { name: ".rodata.table".into(), kind: SectionKind::ReadOnly, items });
    unit.add_function(
        finish,
        2,
        load_constant(Reg::A7, 93, isa).chain([Instruction::new(Opcode::Ecall)]).map(Item::from).collect(),
    );
    unit
}

#[test]
fn every_route_gives_the_same_program() {
    for isa in [Isa::RV64GC, Isa::RV64G] {
        let unit = example(isa);
        let (object, text) = (mcc_emit::to_object(&unit).unwrap(), unit.to_text().unwrap());
        assert!(object.len() < 8000, "zeros take no room");
        let direct = gnu_ld(&object, "");
        assert_eq!(run(&direct), Some(42));
        assert_eq!(section(&direct, ORIGINS_SECTION).len(), 3 * 9);
        for other in [assemble(&text, isa), gnu_as(&text, isa)] {
            let other = gnu_ld(&other, "");
            for name in [".text", ".rodata", ".data", ORIGINS_SECTION] {
                assert_eq!(section(&direct, name), section(&other, name), "{name} of\n{text}");
            }
        }
    }
}

#[test]
fn functions_have_sizes() {
    let object = mcc_emit::to_object(&example(Isa::RV64GC)).unwrap();
    let file = elf(&object);
    assert_eq!(file.symbol_by_name("finish").unwrap().size(), 8);
    assert_eq!(file.symbol_by_name("huge").unwrap().size(), 1 << 30);
    assert!(file.symbol_by_name("absent").unwrap().is_weak());
}

#[test]
fn an_object_can_have_more_sections_than_sixteen_bits_count() {
    let mut unit = Unit::new(Isa::RV64GC);
    for index in 0..70_000u32 {
        let symbol = unit.symbol(&format!("v{index}"));
        unit.add_object(symbol, true, 4, vec![Item::Bytes((!index).to_le_bytes().into())]);
    }
    let object = mcc_emit::to_object(&unit).unwrap();
    let file = elf(&object);
    let home = file.symbol_by_name("v69999").unwrap().section_index().unwrap();
    assert_eq!(file.section_by_index(home).unwrap().data(), Ok(&(!69_999u32).to_le_bytes()[..]));
}

#[test]
fn faults_of_a_unit_are_errors() {
    let fault = |items: fn(mcc_asm::Label) -> Vec<Item>| {
        let mut unit = Unit::new(Isa::RV64GC);
        let (function, label) = (unit.symbol("f"), unit.new_label());
        unit.add_function(function, 2, items(label));
        mcc_emit::to_object(&unit).unwrap_err().to_string()
    };
    assert_eq!(fault(|label| vec![Item::jump(label)]), "label 0 is never defined");
    assert_eq!(fault(|label| vec![Item::Label(label); 2]), "label 0 is defined twice");
    assert_eq!(fault(|_| vec![Item::Align(3)]), "`.text.f` cannot be aligned to 3 bytes");
    assert_eq!(fault(|_| vec![Item::Zeros(1 << 32)]), "the code and initialised data are larger than 2 GiB");
}
