//! Instructions: their modifiers, and their textures and images.

use super::{Parser, require};
use crate::Result;
use crate::opcodes::{ATOMICS, Opcode, ROWS, Row};
use crate::program::{Access, Base, Instruction, Place, Target, Type};

const TEXTURE_UNITS: u32 = 32;
const IMAGE_UNITS: u32 = 8;

/// A type modifier, and the components that it moves. One with no size moves none.
fn type_modifier(name: &str) -> Option<(Type, usize)> {
    let (base, rest) = match name.split_at_checked(1)? {
        ("F", rest) => (Base::Float, rest),
        ("S", rest) => (Base::Signed, rest),
        ("U", rest) => (Base::Unsigned, rest),
        _ => return None,
    };
    let count = match rest {
        "" => 0,
        "32" | "64" => 1,
        "32X2" | "64X2" => 2,
        "32X4" | "64X4" => 4,
        _ => return None,
    };
    Some((Type { base, is_long: rest.starts_with("64") }, count))
}

fn target(name: &str) -> Result<Target> {
    let unshadowed = name.trim_start_matches("SHADOW");
    let (axes, is_cube, is_array, is_multisampled) = match unshadowed {
        "2D" | "ARRAY2D" => (2, false, unshadowed != "2D", false),
        "CUBE" | "ARRAYCUBE" => (3, true, unshadowed != "CUBE", false),
        "3D" if name == unshadowed => (3, false, false, false),
        "2DMS" | "ARRAY2DMS" if name == unshadowed => (2, false, name != "2DMS", true),
        _ => return Err(format!("`{name}` is not a known target")),
    };
    Ok(Target { axes, is_cube, is_array, is_shadow: name != unshadowed, is_multisampled })
}

impl Parser<'_> {
    pub(super) fn instruction(&mut self) -> Result<Instruction> {
        let name = self.tokens.take();
        let row = ROWS
            .iter()
            .find(|row| row.name == name)
            .ok_or_else(|| format!("`{name}` is not a known opcode"))?;
        row.opcode.option().map_or(Ok(()), |option| self.require_option(option))?;
        require(
            row.opcode.stage().is_none_or(|stage| stage == self.program.stage),
            "this stage lacks the opcode",
        )?;
        let (mut instruction, source) = self.modifiers(row)?;
        let ty = instruction.ty;
        if let Some(result) = row.result {
            let written = match result {
                'f' => Type::F32,
                's' => Type::S32,
                _ => ty.with_length(ty.is_long || result == 'l'),
            };
            let destination = self.destination(written)?;
            let is_long = matches!(destination.place, Place::Vector(vector) if self.program.vectors[vector]);
            require(result != 'l' || is_long, "the result must be LONG")?;
            (instruction.destination, instruction.test) = (Some(destination), self.optional_test()?);
        }
        let mut image = None;
        for (position, letter) in row.operands.chars().enumerate() {
            if letter == '?' && matches!(self.tokens.ahead(1), "texture" | "handle") {
                continue;
            } else if position > 0 || row.result.is_some() {
                self.tokens.expect(",")?;
            }
            match letter {
                'v' | 's' => instruction.operands.push(self.operand(source, letter == 's')?),
                'f' | '?' => {
                    instruction.operands.push(self.operand(Type::F32.with_length(ty.is_long), false)?)
                }
                'i' => instruction.operands.push(self.operand(Type::S32, false)?),
                'u' => instruction.operands.push(self.operand(Type::U32, false)?),
                'l' => instruction.operands.push(self.operand(ty.with_length(true), false)?),
                'T' => instruction.access = Some(self.texture(row.opcode, instruction.operands.len())?),
                'U' => {
                    self.tokens.expect("image")?;
                    image = Some(self.tokens.subscript(IMAGE_UNITS)?);
                }
                'G' => {
                    let target = target(self.tokens.take())?;
                    require(!target.is_shadow, "images do not compare")?;
                    instruction.access = Some(Access { unit: image, target, component: 0, offset: [0; 3] });
                }
                'c' => instruction.test = Some(self.test()?),
                'b' => instruction.test = self.optional_test()?,
                _ => instruction.memory = Some(self.memory(letter)?),
            }
        }
        let is_signed =
            instruction.operands.iter().any(|operand| operand.negates || operand.absolute.is_some());
        require(row.opcode != Opcode::Cvt || !is_signed, "CVT takes no operator on its operand")?;
        Ok(instruction)
    }

    /// Gives an instruction with no operands yet, and the type of those that inherit theirs.
    fn modifiers(&mut self, row: &Row) -> Result<(Instruction, Type)> {
        let (mut types, mut modifiers, mut sets_codes) = (Vec::new(), Vec::new(), false);
        while self.tokens.eat(".") {
            let name = self.tokens.take();
            if let Some(ty) = type_modifier(name) {
                types.push(ty);
            } else if matches!(name, "CC" | "CC0") && row.allows.contains('c') && !sets_codes {
                sets_codes = true;
            } else {
                let clamping = row.allows.contains('s').then_some(&"SAT");
                let known =
                    row.opcode.special_modifiers().iter().chain(clamping).find(|known| **known == name);
                modifiers.push(*known.ok_or_else(|| format!("{} takes no `{name}`", row.name))?);
            }
        }
        if row.allows.contains('m') {
            let wanted = if row.opcode == Opcode::Cvt { 2 } else { 1 };
            require(
                types.len() == wanted && types.iter().all(|ty| ty.1 > 0),
                "a storage modifier is missing",
            )?;
        } else if let Some(&(ty, count)) = types.first() {
            let (short, long) = if ty.base == Base::Float { ('f', 'F') } else { ('i', 'I') };
            let is_allowed = row.allows.contains(long) || row.allows.contains(short) && !ty.is_long;
            require(types.len() == 1 && count <= 1 && is_allowed, "the opcode does not take this type")?;
        }
        let (ty, count) = types.first().copied().unwrap_or((Type { base: row.default, is_long: false }, 0));
        if types.iter().any(|(ty, _)| ty.is_long && ty.base == Base::Float) {
            self.require_option("NV_gpu_program_fp64")?;
        }
        let is_integer = ty.base != Base::Float;
        require(
            !modifiers.contains(&"SAT") || !is_integer || row.opcode == Opcode::Cvt,
            "SAT is for floats",
        )?;
        require(!modifiers.contains(&"HI") || is_integer && !ty.is_long, "HI is for 32-bit integers")?;
        if row.opcode.special_modifiers() == ATOMICS {
            let fits = match modifiers[..] {
                ["ADD" | "EXCH" | "CSWAP"] if ty.is_long => {
                    ty.base == Base::Unsigned && row.opcode != Opcode::AtomIm
                }
                ["IWRAP" | "DWRAP"] => ty == Type::U32,
                [_] => is_integer && !ty.is_long,
                _ => false,
            };
            require(fits && count == 1, "the atomic operation does not go with the storage modifier")?;
        }
        let (line, opcode, operands) = (self.tokens.line(), row.opcode, Vec::new());
        let (destination, test, memory, access) = (None, None, None, None);
        let instruction = Instruction {
            line,
            opcode,
            ty,
            count,
            modifiers,
            sets_codes,
            destination,
            test,
            operands,
            memory,
            access,
            partner: 0,
        };
        Ok((instruction, types.last().map_or(ty, |last| last.0)))
    }

    fn texture(&mut self, opcode: Opcode, operands: usize) -> Result<Access> {
        let unit = if self.tokens.eat("handle") {
            self.require_option("NV_bindless_texture")?;
            self.tokens.expect("(")?;
            self.address()?;
            self.tokens.expect(")")?;
            None
        } else {
            self.tokens.expect("texture")?;
            Some(self.tokens.subscript(TEXTURE_UNITS)?)
        };
        let component =
            if opcode == Opcode::Txg && self.tokens.ahead(0) == "." { self.scalar_suffix()? } else { 0 };
        self.tokens.expect(",")?;
        let target = target(self.tokens.take())?;
        let offset = if self.tokens.eat(",") { self.offset()? } else { [0; 3] };
        require(
            offset[if target.is_cube { 0 } else { target.axes }..].iter().all(|&step| step == 0),
            "the target takes no such offset",
        )?;
        let earlier = unit.and_then(|unit| self.targets.insert(unit, target));
        require(earlier.is_none_or(|earlier| earlier == target), "a texture unit has two targets")?;
        if target.is_multisampled {
            self.require_option("NV_texture_multisample")?;
        }
        let filled = target.axes + usize::from(target.is_array) + usize::from(target.is_shadow);
        let fits = match opcode {
            Opcode::Txq => true,
            Opcode::TxfMs | Opcode::Txqs => target.is_multisampled,
            _ if target.is_multisampled => false,
            Opcode::Txf => !target.is_cube && !target.is_shadow,
            Opcode::Txg if target.axes == 3 && !target.is_cube => false,
            Opcode::Txd => filled <= 4,
            Opcode::Txb | Opcode::Txl => {
                filled < 4 && operands == 1 || filled == 4 && !target.is_shadow && operands == 2
            }
            _ => operands == 1 + usize::from(filled > 4),
        };
        require(fits, "the opcode and its operands do not go with the target")?;
        Ok(Access { unit, target, component, offset })
    }

    fn offset(&mut self) -> Result<[i32; 3]> {
        let mut offset = [0; 3];
        self.tokens.expect("(")?;
        for (position, step) in offset.iter_mut().enumerate() {
            if position == 0 || self.tokens.eat(",") {
                *step = if self.sign() { -1 } else { 1 } * self.tokens.int()?.min(9) as i32;
                require((-8..=7).contains(step), "an offset is out of range")?;
            }
        }
        self.tokens.expect(")")?;
        Ok(offset)
    }
}
