//! Texture and image instructions.

use std::fmt;

use shaderlift_ir::{Diagnostic, ImageAccess, ImageOp, Lod, ResourceKind, SampleType, Shape, Value};

use super::operands::Kind;
use super::{Emitter, lacks};

fn type_letter(sample_type: SampleType) -> char {
    match sample_type {
        SampleType::Float | SampleType::Depth => 'F',
        SampleType::Uint => 'U',
        SampleType::Sint => 'S',
    }
}

fn target(shape: Shape) -> &'static str {
    match shape {
        Shape::D2 => "2D",
        Shape::D2Array => "ARRAY2D",
        Shape::D3 => "3D",
        Shape::Cube => "CUBE",
        Shape::CubeArray => "ARRAYCUBE",
    }
}

/// The operands that end a texture instruction.
#[derive(Clone, Copy)]
struct Unit {
    number: u32,
    shape: Shape,
    multisampled: bool,
    access: ImageAccess,
}

impl fmt::Display for Unit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "texture[{}]", self.number)?;
        formatter.write_str(match self.access.op {
            ImageOp::Sample { compare: true, .. } | ImageOp::Gather { compare: true, .. } => ", SHADOW",
            ImageOp::Gather { component, .. } => [".x, ", ".y, ", ".z, ", ".w, "][usize::from(component)],
            _ => ", ",
        })?;
        write!(formatter, "{}{}", target(self.shape), if self.multisampled { "MS" } else { "" })?;
        match (self.access.offset, self.shape) {
            ([0, 0, 0], _) | (_, Shape::Cube | Shape::CubeArray) => Ok(()),
            ([x, y, z], Shape::D3) => write!(formatter, ", ({x}, {y}, {z})"),
            ([x, y, _], _) => write!(formatter, ", ({x}, {y})"),
        }
    }
}

impl Emitter<'_> {
    pub(super) fn image_access(&mut self, value: Value) -> Result<(), Diagnostic> {
        let access = self.interface.image_accesses[self.function.inst(value).aux() as usize];
        let (image, result) = (usize::from(access.image), self.registers.of(value));
        let (shape, letter, multisampled) = match self.interface.resources[image].kind {
            ResourceKind::Texture { shape, sample_type, multisampled } => {
                (shape, type_letter(sample_type), multisampled)
            }
            ResourceKind::StorageImage { shape, format, .. } => {
                return self.storage_image(
                    value,
                    access,
                    shape,
                    type_letter(format.layout().numeric.sample_type()),
                );
            }
            _ => return Err(self.unexpected(value)),
        };
        if let (ImageOp::Levels, Some(local)) = (access.op, self.bindings.locals[image]) {
            put!(self, "MOV.U32 {result}, program.local[{local}].x");
            return Ok(());
        }
        let number = self.bindings.unit(access).ok_or_else(|| self.unexpected(value))?;
        let (unit, operands) =
            (Unit { number, shape, multisampled, access }, &self.function.operands(value)[1..]);
        self.options.extend(multisampled.then_some("NV_texture_multisample"));
        match access.op {
            ImageOp::Sample { lod, compare } => return self.sample(value, unit, letter, Some(lod), compare),
            ImageOp::Gather { compare, .. } => return self.sample(value, unit, letter, None, compare),
            ImageOp::Load => {
                let (&level, position) = operands.split_last().ok_or_else(|| self.unexpected(value))?;
                self.gather("P", position);
                self.copy("P.w", level);
                put!(self, "TXF{}.{letter} {result}, P, {unit}", if multisampled { "MS" } else { "" });
            }
            ImageOp::Size => {
                let level = self.read(operands.first().copied().unwrap_or(Value::ZERO), Kind::S32);
                put!(self, "TXQ {result}, {level}, {unit}");
                self.one_layer(value, shape);
            }
            ImageOp::Levels => {
                self.options.insert("ARB_shader_texture_image_samples");
                put!(self, "TXQS {result}, {unit}");
            }
            ImageOp::Store | ImageOp::Atomic(_) => return Err(self.unexpected(value)),
        }
        Ok(())
    }

    /// A size query leaves the third component undefined where there are no layers.
    fn one_layer(&mut self, value: Value, shape: Shape) {
        let result = self.registers.of(value);
        if matches!(shape, Shape::D2 | Shape::Cube) {
            put!(self, "MOV.U32 {result}.z, 1");
        }
    }

    /// Without a `lod`, this gathers.
    fn sample(
        &mut self,
        value: Value,
        unit: Unit,
        letter: char,
        lod: Option<Lod>,
        compares: bool,
    ) -> Result<(), Diagnostic> {
        let (result, shape) = (self.registers.of(value), unit.shape);
        // The coordinates, the layer and the reference fill a vector in that order.
        let count = shape.dimensions() + usize::from(shape.is_array()) + usize::from(compares);
        let (packed, rest) = self.function.operands(value)[1..].split_at(count);
        if compares && shape == Shape::D3 {
            return Err(lacks("depth comparison in 3D textures"));
        }
        self.gather("P", packed);
        let name = match lod {
            None => "TXG",
            Some(Lod::Implicit) => "TEX",
            Some(Lod::Bias) => "TXB",
            Some(Lod::Explicit) => "TXL",
            Some(Lod::Gradients) => "TXD",
        };
        match (lod, packed.get(4)) {
            (None | Some(Lod::Implicit), None) => put!(self, "{name}.{letter} {result}, P, {unit}"),
            (None | Some(Lod::Implicit), Some(&reference)) => {
                self.copy("A", reference);
                put!(self, "{name}.{letter} {result}, P, A, {unit}");
            }
            (_, Some(_)) => return Err(lacks("a choice of level when comparing depths in a cube array")),
            (Some(Lod::Gradients), None) => {
                let (along_x, along_y) = rest.split_at(shape.dimensions());
                self.gather("GX", along_x);
                self.gather("GY", along_y);
                put!(self, "TXD.{letter} {result}, P, GX, GY, {unit}");
            }
            _ if count < 4 => {
                self.copy("P.w", rest[0]);
                put!(self, "{name}.{letter} {result}, P, {unit}");
            }
            _ if !compares => {
                self.copy("A", rest[0]);
                put!(self, "{name}.{letter} {result}, P, A, {unit}");
            }
            _ => {
                self.gradients_for(unit, lod == Some(Lod::Bias), rest[0])?;
                put!(self, "TXD.{letter} {result}, P, GX, GY, {unit}");
            }
        }
        Ok(())
    }

    /// `TXB` and `TXL` have no room for a level beside four coordinates, so gradients choose it.
    fn gradients_for(&mut self, unit: Unit, is_bias: bool, level: Value) -> Result<(), Diagnostic> {
        if !is_bias && self.constant(level) == Some(0) {
            put!(self, "MOV.F32 GX, 0.0");
            put!(self, "MOV.F32 GY, 0.0");
            return Ok(());
        }
        if is_bias {
            put!(self, "DDX.F32 GX, P");
            put!(self, "DDY.F32 GY, P");
        } else if unit.shape == Shape::D2Array {
            let whole = Unit { access: ImageAccess { offset: [0; 3], ..unit.access }, ..unit };
            put!(self, "TXQ T, 0, {whole}");
            put!(self, "CVT.F32.S32 T.x, T.x");
            put!(self, "MOV.F32 GX, 0.0");
            put!(self, "MOV.F32 GY, 0.0");
            put!(self, "RCP.F32 GX.x, T.x");
        } else {
            return Err(lacks("a choice of level, other than 0, when comparing depths in a cube"));
        }
        let level = self.read(level, Kind::F32);
        put!(self, "EX2.F32 T.x, {level}");
        put!(self, "MUL.F32 GX, GX, T.x");
        put!(self, "MUL.F32 GY, GY, T.x");
        Ok(())
    }

    fn storage_image(
        &mut self,
        value: Value,
        access: ImageAccess,
        shape: Shape,
        letter: char,
    ) -> Result<(), Diagnostic> {
        let (result, operands) = (self.registers.of(value), &self.function.operands(value)[1..]);
        let (unit, target) = (self.bindings.places[usize::from(access.image)], target(shape));
        if shape == Shape::CubeArray {
            return Err(lacks("cube arrays as storage images"));
        }
        if access.op == ImageOp::Size {
            self.options.insert("ARB_shader_image_size");
            put!(self, "IMQ {result}, image[{unit}], {target}");
            self.one_layer(value, shape);
            return Ok(());
        }
        let count = shape.dimensions() + usize::from(shape.is_array());
        let (position, rest) = operands.split_at_checked(count).ok_or_else(|| self.unexpected(value))?;
        self.gather("P", position);
        if access.op == ImageOp::Load {
            self.options.insert("EXT_shader_image_load_formatted");
            put!(self, "LOADIM.{letter} {result}, P, image[{unit}], {target}");
            return Ok(());
        }
        if self.tracks_death {
            self.clear_result(value);
            put!(self, "MOV.U32.CC T.x, DEAD.x");
            self.open("IF EQ.x");
        }
        match access.op {
            ImageOp::Store => {
                self.gather("A", rest);
                put!(self, "STOREIM.{letter} image[{unit}], A, P, {target}");
            }
            ImageOp::Atomic(atomic) => {
                let update = self.update(atomic, rest);
                self.apply(update, result, "ATOMIM", format_args!("P, image[{unit}], {target}"));
            }
            _ => return Err(self.unexpected(value)),
        }
        if self.tracks_death {
            self.close("ENDIF");
        }
        Ok(())
    }
}
