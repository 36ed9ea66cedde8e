//! The instructions, after table X.13 of NV_gpu_program5 and the extensions that add to it.

use crate::program::{Base, Stage};

pub(crate) struct Row {
    pub opcode: Opcode,
    pub name: &'static str,
    /// The modifiers allowed: `f` and `i` for float and integer types, `F` and `I` if 64 bits are too, `m`
    /// for one storage modifier, `c` for condition codes and `s` for clamping.
    pub allows: &'static str,
    pub default: Base,
    /// The result: `v` has the instruction's type, and `f`, `s` and `l` are float, signed and long.
    pub result: Option<char>,
    /// The rest, in order:
    /// - vectors: `v` has the instruction's type, and `f`, `i`, `u` and `l` are float, signed, unsigned and long;
    /// - `s` is a scalar of the instruction's type, and `?` an optional float vector;
    /// - `C`, `B` and `S` address a parameter buffer, a storage buffer and shared memory;
    /// - `T` is a texture and its target, `U` an image unit and `G` an image target;
    /// - `c` is a test, and `b` an optional one in brackets.
    pub operands: &'static str,
}

macro_rules! opcodes {
    ($($opcode:ident $name:literal $allows:literal $default:ident $result:literal $operands:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Opcode { $($opcode,)* }

        pub(crate) const ROWS: &[Row] = &[$(Row {
            opcode: Opcode::$opcode,
            name: $name,
            allows: $allows,
            default: Base::$default,
            result: if $result == '-' { None } else { Some($result) },
            operands: $operands,
        },)*];
    };
}

opcodes! {
    Abs     "ABS"     "FIcs" Float  'v' "v";
    Add     "ADD"     "FIcs" Float  'v' "vv";
    And     "AND"     "Ic"   Signed 'v' "vv";
    AtomB   "ATOMB"   "mc"   Float  'v' "vB";
    AtomIm  "ATOMIM"  "mc"   Float  'v' "viUG";
    AtomS   "ATOMS"   "mc"   Float  'v' "vS";
    Bar     "BAR"     ""     Float  '-' "";
    Bfr     "BFR"     "ic"   Signed 'v' "v";
    Brk     "BRK"     ""     Float  '-' "b";
    Btc     "BTC"     "ic"   Signed 'v' "v";
    Btfl    "BTFL"    "ic"   Signed 'v' "v";
    Btfm    "BTFM"    "ic"   Signed 'v' "v";
    Ceil    "CEIL"    "FIcs" Float  'v' "f";
    Cmp     "CMP"     "FIcs" Float  'v' "vvv";
    Cont    "CONT"    ""     Float  '-' "b";
    Cos     "COS"     "fcs"  Float  'v' "s";
    Cvt     "CVT"     "mcs"  Float  'v' "v";
    Ddx     "DDX"     "fcs"  Float  'v' "v";
    Ddy     "DDY"     "fcs"  Float  'v' "v";
    Div     "DIV"     "FIcs" Float  'v' "vs";
    Else    "ELSE"    ""     Float  '-' "";
    EndIf   "ENDIF"   ""     Float  '-' "";
    EndRep  "ENDREP"  ""     Float  '-' "";
    Ex2     "EX2"     "fcs"  Float  'v' "s";
    Flr     "FLR"     "FIcs" Float  'v' "f";
    If      "IF"      ""     Float  '-' "c";
    Imq     "IMQ"     ""     Signed 's' "UG";
    Kil     "KIL"     "fi"   Float  '-' "v";
    Ldb     "LDB"     "mcs"  Float  'v' "B";
    Ldc     "LDC"     "mcs"  Float  'v' "C";
    Lds     "LDS"     "mcs"  Float  'v' "S";
    Lg2     "LG2"     "fcs"  Float  'v' "s";
    LoadIm  "LOADIM"  "fics" Float  'v' "iUG";
    Mad     "MAD"     "FIcs" Float  'v' "vvv";
    Max     "MAX"     "FIcs" Float  'v' "vv";
    MemBar  "MEMBAR"  ""     Float  '-' "";
    Min     "MIN"     "FIcs" Float  'v' "vv";
    Mov     "MOV"     "FIcs" Float  'v' "v";
    Mul     "MUL"     "FIcs" Float  'v' "vv";
    Not     "NOT"     "Ic"   Signed 'v' "v";
    Or      "OR"      "Ic"   Signed 'v' "vv";
    Pk2h    "PK2H"    "fi"   Float  'v' "f";
    Pk64    "PK64"    "fi"   Float  'l' "v";
    Pow     "POW"     "fcs"  Float  'v' "ss";
    Rcp     "RCP"     "Fcs"  Float  'v' "s";
    Rep     "REP"     ""     Float  '-' "";
    Ret     "RET"     ""     Float  '-' "b";
    Round   "ROUND"   "FIcs" Float  'v' "f";
    Rsq     "RSQ"     "Fcs"  Float  'v' "s";
    Seq     "SEQ"     "FIcs" Float  'v' "vv";
    Sge     "SGE"     "FIcs" Float  'v' "vv";
    Sgt     "SGT"     "FIcs" Float  'v' "vv";
    ShfIdx  "SHFIDX"  "fi"   Float  'v' "vuu";
    Shl     "SHL"     "Ic"   Signed 'v' "vs";
    Shr     "SHR"     "Ic"   Signed 'v' "vs";
    Sin     "SIN"     "fcs"  Float  'v' "s";
    Sle     "SLE"     "FIcs" Float  'v' "vv";
    Slt     "SLT"     "FIcs" Float  'v' "vv";
    Sne     "SNE"     "FIcs" Float  'v' "vv";
    Stb     "STB"     "m"    Float  '-' "vB";
    StoreIm "STOREIM" "fi"   Float  '-' "UviG";
    Sts     "STS"     "m"    Float  '-' "vS";
    Sub     "SUB"     "FIcs" Float  'v' "vv";
    Tex     "TEX"     "fics" Float  'v' "f?T";
    Trunc   "TRUNC"   "FIcs" Float  'v' "f";
    Txb     "TXB"     "fics" Float  'v' "f?T";
    Txd     "TXD"     "fics" Float  'v' "fffT";
    Txf     "TXF"     "fics" Float  'v' "iT";
    TxfMs   "TXFMS"   "fics" Float  'v' "iT";
    Txg     "TXG"     "fics" Float  'v' "f?T";
    Txl     "TXL"     "fics" Float  'v' "f?T";
    Txq     "TXQ"     ""     Signed 's' "iT";
    Txqs    "TXQS"    ""     Signed 's' "T";
    Up2h    "UP2H"    "fics" Float  'f' "s";
    Up64    "UP64"    "fics" Float  'v' "l";
    Xor     "XOR"     "Ic"   Signed 'v' "vv";
}

pub(crate) const ATOMICS: &[&str] =
    &["ADD", "MIN", "MAX", "IWRAP", "DWRAP", "AND", "OR", "XOR", "EXCH", "CSWAP"];

impl Opcode {
    /// The option that a program needs to use it.
    pub fn option(self) -> Option<&'static str> {
        Some(match self {
            Self::AtomB | Self::Ldb | Self::Stb => "NV_shader_storage_buffer",
            Self::Imq => "ARB_shader_image_size",
            Self::LoadIm => "EXT_shader_image_load_formatted",
            Self::ShfIdx => "NV_shader_thread_shuffle",
            Self::TxfMs => "NV_texture_multisample",
            Self::Txqs => "ARB_shader_texture_image_samples",
            _ => return None,
        })
    }

    /// The only stage that has it.
    pub fn stage(self) -> Option<Stage> {
        match self {
            Self::Ddx | Self::Ddy | Self::Kil => Some(Stage::Fragment),
            Self::AtomS | Self::Bar | Self::Lds | Self::Sts => Some(Stage::Compute),
            _ => None,
        }
    }

    /// The modifiers that it takes beyond those of its row.
    pub fn special_modifiers(self) -> &'static [&'static str] {
        match self {
            Self::AtomB | Self::AtomIm | Self::AtomS => ATOMICS,
            Self::Cvt => &["ROUND", "CEIL", "FLR", "TRUNC"],
            Self::MemBar => &["CTA"],
            Self::Mul => &["HI", "PREC"],
            Self::Add | Self::Sub | Self::Mad | Self::Div => &["PREC"],
            _ => &[],
        }
    }
}
