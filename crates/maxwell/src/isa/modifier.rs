//! The suffixes of a mnemonic, spelled as nvdisasm spells them.

macro_rules! named {
    ($(#[$about:meta])* $name:ident::$list:ident { $($variant:ident $(= $text:literal)?)* }) => {
        $(#[$about])*
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $($variant,)* }

        impl $name {
            /// Every one, in the order of their discriminants.
            pub const $list: &[Self] = &[$(Self::$variant,)*];

            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => [$($text,)? stringify!($variant)][0],)* }
            }
        }
    };
}

named! {
    /// An operation. A form with a 32-bit immediate, such as `IADD32I`, has the opcode of the others.
    Opcode::ALL {
        FADD FCHK FCMP FFMA FMNMX FMUL FSET FSETP FSWZADD MUFU RRO
        DADD DFMA DMNMX DMUL DSET DSETP
        HADD2 HFMA2 HMUL2 HSET2 HSETP2
        BFE BFI FLO IADD IADD3 ICMP IMAD IMADSP IMNMX IMUL ISCADD ISET ISETP LEA LOP LOP3 POPC
        SHF SHL SHR XMAD
        VABSDIFF VABSDIFF4 VADD VMAD VMNMX VSET VSETP VSHL VSHR
        F2F F2I I2F I2I
        MOV PRMT SEL SHFL VOTE
        CSET CSETP P2R PSET PSETP R2P
        TEX TEXS TLD TLD4 TLD4S TLDS TMML TXA TXD TXQ STP
        SUATOM SULD SURED SUST
        ATOM ATOMS CCTL CCTLL CCTLT LD LDC LDG LDL LDS MEMBAR RED ST STG STL STS
        AL2P ALD AST IPA ISBERD OUT PIXLD
        BPT BRA BRK BRX CAL CONT EXIT JCAL JMP JMX KIL LONGJMP PBK PCNT PEXIT PLONGJMP PRET RET
        SSY SYNC
        B2R BAR CS2R DEPBAR GETCRSPTR GETLMEMBASE IDE LEPC NOP R2B RAM RTT S2R SAM SETCRSPTR
        SETLMEMBASE
    }
}

named! {
    /// A suffix that has no field of its own in an instruction.
    Modifier::EVERY {
        NONE = ""
        // Arithmetic.
        FTZ FMZ SAT RN X HI PO W BF SH BREV NDV DIVIDE D2 D4 D8 M2 M4 M8 PASS
        COS SIN EX2 LG2 RCP RSQ RCP64H RSQ64H SQRT SINCOS
        F32 MRG_H0 MRG_H1 H_AND
        RS LS XLO XMED XHI LUT T Z NZ L R PSL MRG CLO CHI CSFU CBCC
        F4E B4E RC8 ECL ECR RC16
        UD SD MX SHR_7 SHR_15 MRG_16H MRG_16L MRG_8B0 MRG_8B2 ACC
        // Across lanes.
        IDX UP DOWN BFLY ALL ANY EQ VTG RA
        // Atomics.
        ADD MIN MAX INC DEC AND OR XOR EXCH SAFEADD CAS CAST SPIN
        // Memory.
        E U CG CI CS CV LU WT IL IS ISL CTA GL SYS VC IVALLD IVALLT IVALLTD
        QRY1 PF1 PF1_5 = "PF1.5" PF2 WB IV IVALL IVTH RSLB C I CRS
        // Textures and surfaces. `BINDLESS` takes its handle from a register.
        BINDLESS = "B" LZ LB LL LBA LLA LC LOD AOFFI PTP DC MS CL NODEP F16 G B A
        P D BA IGN TRAP WAIT
        TEX_HEADER_DIMENSION TEX_HEADER_TEXTURE_TYPE TEX_HEADER_SAMPLER_POS
        TEX_SAMPLER_FILTER TEX_SAMPLER_LOD TEX_SAMPLER_WRAP TEX_SAMPLER_BORDER_COLOR
        // Attributes.
        O PHYS MULTIPLY CONSTANT SC CENTROID OFFSET PATCH PRIM ATTR SKEW EMIT CUT EMIT_THEN_CUT
        MSCOUNT COVMASK COVERED CENTROID_OFFSET MY_INDEX
        // Control.
        LMT NOINC KEEPREFCOUNT TRIG LE SYNC ARV RED SCAN POPC BAR RESULT WARP EN DI
        DRAIN_ILLEGAL CAL PAUSE INT DRAIN TERMINATE FALLTHROUGH PREEMPTED
        // What `P2R` and `R2P` move.
        PR CC B1 B2 B3
    }
}

named! {
    /// The type of an operand, or the size of an access.
    Type::ALL {
        U8 S8 U16 S16 U24 S24 U32 S32 U64 S64 U128 F16 F32 F64 F16X2 = "F16x2" SD32 SD64
        B32 = "32" B64 = "64" B96 = "96" B128 = "128"
        U16H0 S16H0 U16H1 S16H1
    }
}

impl Type {
    pub const fn bits(self) -> u32 {
        use Type::*;
        match self {
            U8 | S8 => 8,
            U16 | S16 | F16 | U16H0 | S16H0 | U16H1 | S16H1 => 16,
            U24 | S24 => 24,
            U32 | S32 | F32 | F16X2 | SD32 | B32 => 32,
            U64 | S64 | F64 | SD64 | B64 => 64,
            B96 => 96,
            U128 | B128 => 128,
        }
    }

    pub const fn is_signed(self) -> bool {
        use Type::*;
        matches!(self, S8 | S16 | S24 | S32 | S64 | SD32 | SD64 | S16H0 | S16H1)
    }
}

named! {
    /// A comparison, or a test of the condition code. Comparisons stop at `T`, and there the
    /// discriminant's bits say which of less, equal, greater and unordered make it true.
    Condition::ALL {
        F LT EQ LE GT NE GE NUM NAN LTU EQU LEU GTU NEU GEU T
        OFF LO SFF LS HI SFT HS OFT CSM_TA CSM_TR CSM_MX FCSM_TA FCSM_TR FCSM_MX RLE RGT
    }
}

named! {
    /// How two predicates or two words are combined.
    Logic::ALL { AND OR XOR PASS_B }
}

named! {
    /// The first four round to the result's precision, and the others to a whole number.
    Rounding::ALL { RN RM RP RZ ROUND FLOOR CEIL TRUNC }
}

named! {
    /// The shape of a texture or a surface.
    Dimension::ALL {
        D1 = "1D" Array1D = "ARRAY_1D" D2 = "2D" Array2D = "ARRAY_2D" D3 = "3D" Array3D = "ARRAY_3D"
        Cube = "CUBE" ArrayCube = "ARRAY_CUBE" Buffer = "1D_BUFFER"
    }
}

/// A set of modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Modifiers([u32; Modifier::EVERY.len().div_ceil(32)]);

impl Modifiers {
    pub const NONE: Self = Self([0; _]);

    pub fn insert(&mut self, modifier: Modifier) {
        self.0[modifier as usize / 32] |= 1 << (modifier as usize % 32);
    }

    pub const fn contains(&self, modifier: Modifier) -> bool {
        self.0[modifier as usize / 32] >> (modifier as usize % 32) & 1 != 0
    }
}
