//! Warnings about the formats of `printf` and `scanf` and their kin.

use super::Checker;
use crate::Warning;
use crate::real::Precision;
use crate::tree::ExprId;
use crate::types::{Integer, Type, TypeKind};
use mcc_ir::checks::{Check, IntegerType};
use mcc_source::{Diagnostic, Name};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Print,
    Scan,
}

/// What a conversion wants of its argument.
#[derive(Clone, Copy)]
enum Wanted {
    /// This type, or an integer of its size.
    Value(Type),
    PointerTo(Type),
    AnyPointer,
}

/// One argument that a format consumes.
struct Conversion<'f> {
    text: &'f [u8],
    wanted: Wanted,
}

/// Something that is wrong with a call.
struct Mismatch {
    warning: Diagnostic,
    /// The argument at which a checked run stops, if the call then goes wrong.
    harms: Option<ExprId>,
    /// See [`Check::Format`].
    integers: Option<[IntegerType; 2]>,
}

impl Checker<'_, '_> {
    /// `named` counts the function's named parameters, the last of which is the format.
    pub(super) fn check_format(&mut self, callee: Name, arguments: &[ExprId], named: usize) {
        let family = match self.session.names.bytes(callee) {
            b"printf" | b"fprintf" | b"sprintf" | b"snprintf" | b"dprintf" => Family::Print,
            b"scanf" | b"fscanf" | b"sscanf" => Family::Scan,
            _ => return,
        };
        let Some((&format, values)) = arguments[named - 1..].split_first() else { return };
        let instruments = self.session.options.instruments;
        let is_wanted = instruments || self.session.wants(Warning::Format, self.span(format));
        let Some(text) = self.string_contents(format).filter(|_| is_wanted) else { return };
        if instruments && matches!(self.session.names.bytes(callee), b"sprintf" | b"snprintf") {
            let conversions = parse(text, family).unwrap_or_default();
            let strings =
                conversions.iter().zip(values).filter(|(conversion, _)| conversion.text.ends_with(b"s"));
            let strings = Vec::from_iter(strings.map(|(_, &value)| (value, Check::Apart)));
            self.format_faults.extend(strings);
        }
        let Some(text) = self.string_contents(format) else { return };
        for Mismatch { warning, harms, integers } in self.mismatches(text, format, values, family) {
            if let Some(argument) = harms.filter(|_| instruments) {
                self.format_faults.insert(argument, Check::Format { warning: warning.clone(), integers });
            }
            self.session.warn(Warning::Format, warning);
        }
    }

    fn mismatches(&self, text: &[u8], format: ExprId, values: &[ExprId], family: Family) -> Vec<Mismatch> {
        let quoted = |text| format!("`{}`", String::from_utf8_lossy(text).escape_debug());
        let harmless = |warning| Mismatch { warning, harms: None, integers: None };
        let conversions = match parse(text, family) {
            Ok(conversions) => conversions,
            Err(text) if text.ends_with(b"$") => return Vec::new(),
            Err(text) => {
                let warning = Diagnostic::warning(
                    self.span(format),
                    format!("{} is not a valid conversion", quoted(text)),
                );
                return vec![harmless(warning.with_help("a percent sign is written `%%`"))];
            }
        };
        let mut warnings = Vec::new();
        for (conversion, &value) in
            conversions.iter().zip(values).filter(|(c, v)| !self.suits(c.wanted, self.ty(**v)))
        {
            let wanted = match conversion.wanted {
                Wanted::Value(ty) => self.show(ty),
                Wanted::PointerTo(ty) => format!("a pointer to {}", self.show(ty)),
                Wanted::AnyPointer => "a pointer".into(),
            };
            let message = format!(
                "{} needs {wanted}, but the argument is {}",
                quoted(conversion.text),
                self.show(self.ty(value))
            );
            let help = self.format_advice(self.ty(value), family);
            let integers = match conversion.wanted {
                Wanted::Value(ty) => self.as_word(self.ty(value)).zip(self.as_word(ty)).map(Into::into),
                _ => None,
            };
            // `%s` may show the bytes of any object, and `%p` any word.
            let is_harmless = match conversion.wanted {
                Wanted::Value(_) => false,
                Wanted::AnyPointer => family == Family::Print && self.as_word(self.ty(value)).is_some(),
                Wanted::PointerTo(ty) => ty.is(Type::CHAR) && self.types.is_pointer(self.ty(value)),
            };
            let warning = Diagnostic { help, ..Diagnostic::warning(self.span(value), message) };
            warnings.push(Mismatch { warning, harms: (!is_harmless).then_some(value), integers });
        }
        if let Some(unfed) = conversions.get(values.len()) {
            let warning =
                Diagnostic::warning(self.span(format), format!("{} has no argument", quoted(unfed.text)));
            warnings.push(Mismatch { warning, harms: Some(format), integers: None });
        } else if let Some(&extra) = values.get(conversions.len()) {
            warnings.push(harmless(Diagnostic::warning(
                self.span(extra),
                "the format has no conversion for this argument",
            )));
        }
        warnings
    }

    /// `ty` as the integer that a register holds, if it is one or is a pointer.
    fn as_word(&self, ty: Type) -> Option<IntegerType> {
        self.types.checked_integer(if self.types.is_pointer(ty) { Type::SIZE } else { ty })
    }

    fn suits(&self, wanted: Wanted, given: Type) -> bool {
        let size = |ty| self.types.as_integer(ty).map(Integer::size);
        let alike = |a: Type, b: Type| a.is(b) || (size(a).is_some() && size(a) == size(b));
        match (wanted, self.types.pointee(given)) {
            _ if given.is_error() => true,
            (Wanted::Value(ty), _) => alike(ty, given),
            (Wanted::PointerTo(ty), Some(pointee)) => alike(ty, pointee) || pointee.is(Type::VOID),
            (_, pointee) => pointee.is_some(),
        }
    }

    fn format_advice(&self, given: Type, family: Family) -> Option<String> {
        let ty = match (family, self.types.pointee(given)) {
            (Family::Print, _) => given,
            (Family::Scan, Some(pointee)) => pointee,
            (Family::Scan, None) => return Some("pass the variable's address, with `&`".into()),
        };
        let conversion = match self.types.kind(ty) {
            TypeKind::Integer(Integer::Char) => "c",
            TypeKind::Integer(Integer::Short) => "hd",
            TypeKind::Integer(Integer::Int) => "d",
            TypeKind::Integer(Integer::UnsignedInt) => "u",
            TypeKind::Integer(Integer::Long) => "ld",
            TypeKind::Integer(Integer::UnsignedLong) => "lu",
            TypeKind::Integer(Integer::LongLong) => "lld",
            TypeKind::Integer(Integer::UnsignedLongLong) => "llu",
            TypeKind::Real(Precision::Double) if family == Family::Scan => "lf",
            TypeKind::Real(Precision::Single | Precision::Double) => "f",
            TypeKind::Pointer(pointee) if pointee.is(Type::CHAR) => "s",
            TypeKind::Pointer(_) => "p",
            _ => return None,
        };
        Some(format!("use `%{conversion}`"))
    }
}

/// The conversions of `format` that take an argument, or else the first that is not valid.
fn parse(mut format: &[u8], family: Family) -> Result<Vec<Conversion<'_>>, &[u8]> {
    let mut conversions = Vec::new();
    while let Some(percent) = format.iter().position(|&byte| byte == b'%') {
        format = &format[percent..];
        let run = |start: usize, set: &[u8]| {
            start + format[start..].iter().take_while(|byte| set.contains(byte)).count()
        };
        let flags_end = run(1, b"-+ #'*.0123456789");
        let letter_at = run(flags_end, b"hljztLq");
        let (&letter, length) = (format.get(letter_at).ok_or(format)?, &format[flags_end..letter_at]);
        let end = if letter == b'[' { set_end(format, letter_at).ok_or(format)? } else { letter_at + 1 };
        let (text, stars) =
            (&format[..end], format[..flags_end].iter().filter(|&&byte| byte == b'*').count());
        format = &format[end..];
        if matches!(letter, b'%' | b'm') || (family == Family::Scan && stars > 0) {
            continue;
        }
        conversions.extend((0..stars).map(|_| Conversion { text, wanted: Wanted::Value(Type::INT) }));
        conversions.push(Conversion { text, wanted: wanted(letter, length, family).ok_or(text)? });
    }
    Ok(conversions)
}

/// The end of the `[…]` that starts at `open`. A `]` that comes first is a member of the set.
fn set_end(format: &[u8], open: usize) -> Option<usize> {
    let second = open + 2 + usize::from(format.get(open + 1) == Some(&b'^'));
    Some(second + format.get(second..)?.iter().position(|&byte| byte == b']')? + 1)
}

fn wanted(letter: u8, length: &[u8], family: Family) -> Option<Wanted> {
    let integer = match length {
        b"hh" => Integer::SignedChar,
        b"h" => Integer::Short,
        b"" => Integer::Int,
        b"ll" | b"q" | b"L" => Integer::LongLong,
        _ => Integer::Long,
    };
    let integer = if matches!(letter, b'd' | b'i' | b'n') { integer } else { integer.unsigned() };
    let real = match length {
        b"L" | b"ll" | b"q" => Precision::Quad,
        b"" if family == Family::Scan => Precision::Single,
        _ => Precision::Double,
    };
    let character = if length == b"l" { Type::INT } else { Type::CHAR };
    Some(match (letter, family) {
        (b'd' | b'i' | b'u' | b'o' | b'x' | b'X', Family::Print) => {
            Wanted::Value(Type::integer(integer.promoted()))
        }
        (b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'n', _) => Wanted::PointerTo(Type::integer(integer)),
        (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', Family::Print) => {
            Wanted::Value(Type::real(real))
        }
        (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', Family::Scan) => {
            Wanted::PointerTo(Type::real(real))
        }
        (b'c', Family::Print) => Wanted::Value(Type::INT),
        (b's', _) | (b'c' | b'[', Family::Scan) => Wanted::PointerTo(character),
        (b'p', _) => Wanted::AnyPointer,
        _ => return None,
    })
}
