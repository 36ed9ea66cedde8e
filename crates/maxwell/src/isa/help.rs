//! Says in a line what an opcode does, and what its commonest suffixes mean.

use super::Opcode;

impl Opcode {
    /// The opcode of a line of a listing.
    pub fn of_line(line: &str) -> Option<Self> {
        let name = mnemonic(line)?.split('.').next()?.to_ascii_uppercase();
        // These are the forms with a 32-bit constant.
        let general = name.strip_suffix("32I").map_or(&*name, |general| general.trim_end_matches('_'));
        Self::ALL.iter().copied().find(|opcode| opcode.name() == general)
    }

    /// Its family, and what it does.
    pub fn help(self) -> (&'static str, &'static str) {
        use Opcode::*;
        const FLOAT: &str = "Float";
        const INTEGER: &str = "Integer";
        const MOVE: &str = "Movement";
        const PREDICATE: &str = "Predicate";
        const TEXTURE: &str = "Texture";
        const MEMORY: &str = "Memory";
        const STAGE: &str = "Attribute";
        const CONTROL: &str = "Control flow";
        const SYSTEM: &str = "System";
        match self {
            FADD => (FLOAT, "Adds floats."),
            FMUL => (FLOAT, "Multiplies floats."),
            FFMA => (FLOAT, "Gives a × b + c, rounded once."),
            FMNMX => (FLOAT, "Takes the lesser float if the predicate is true, and else the greater."),
            FCMP => (FLOAT, "Takes a or b, by comparing the float c with zero."),
            FSET => (FLOAT, "Compares floats, giving all ones, or 1.0, or else zero."),
            FSETP => (FLOAT, "Compares floats into a predicate."),
            FCHK => (FLOAT, "Tests whether a division needs its slow, exact path."),
            FSWZADD => (FLOAT, "Adds or subtracts by the lane's place in its quad, as derivatives do."),
            MUFU => (FLOAT, "Approximates the function that its suffix names."),
            RRO => (FLOAT, "Reduces the range of an operand for MUFU's sine, cosine or power of 2."),
            DADD => (FLOAT, "Adds doubles."),
            DMUL => (FLOAT, "Multiplies doubles."),
            DFMA => (FLOAT, "Gives a × b + c on doubles, rounded once."),
            DMNMX => (FLOAT, "Takes the lesser double if the predicate is true, and else the greater."),
            DSET => (FLOAT, "Compares doubles into a register."),
            DSETP => (FLOAT, "Compares doubles into a predicate."),
            HADD2 => (FLOAT, "Adds pairs of halves."),
            HMUL2 => (FLOAT, "Multiplies pairs of halves."),
            HFMA2 => (FLOAT, "Gives a × b + c on pairs of halves."),
            HSET2 => (FLOAT, "Compares pairs of halves into a register."),
            HSETP2 => (FLOAT, "Compares pairs of halves into predicates."),
            BFE => (INTEGER, "Extracts a field of bits."),
            BFI => (INTEGER, "Inserts a field of bits."),
            FLO => (INTEGER, "Finds the highest bit that is set, or that differs from the sign."),
            POPC => (INTEGER, "Counts the bits that are set."),
            IADD => (INTEGER, "Adds integers."),
            IADD3 => (INTEGER, "Adds three integers."),
            ISCADD => (INTEGER, "Gives (a << shift) + b."),
            LEA => (INTEGER, "Scales an index and adds a base, for the low or high word of an address."),
            IMUL => (INTEGER, "Multiplies integers."),
            IMAD => (INTEGER, "Gives a × b + c on integers."),
            IMADSP => (INTEGER, "Gives a × b + c on chosen parts of integers."),
            XMAD => (INTEGER, "Multiplies 16-bit halves and adds; three of them make a 32-bit product."),
            IMNMX => (INTEGER, "Takes the lesser integer if the predicate is true, and else the greater."),
            ICMP => (INTEGER, "Takes a or b, by comparing the integer c with zero."),
            ISET => (INTEGER, "Compares integers, giving all ones, or 1.0, or else zero."),
            ISETP => (INTEGER, "Compares integers into a predicate."),
            LOP => (INTEGER, "Combines the bits of two words."),
            LOP3 => (INTEGER, "Combines the bits of three words by a truth table."),
            SHL => (INTEGER, "Shifts left."),
            SHR => (INTEGER, "Shifts right."),
            SHF => (INTEGER, "Shifts two joined words, and keeps one."),
            VABSDIFF => (INTEGER, "Gives the absolute difference of chosen bytes or halves."),
            VABSDIFF4 => (INTEGER, "Gives the absolute differences of four pairs of bytes."),
            VADD => (INTEGER, "Adds chosen bytes or halves."),
            VMAD => (INTEGER, "Gives a × b + c on chosen bytes or halves."),
            VMNMX => (INTEGER, "Takes the lesser or the greater of chosen bytes or halves."),
            VSET => (INTEGER, "Compares chosen bytes or halves into a register."),
            VSETP => (INTEGER, "Compares chosen bytes or halves into a predicate."),
            VSHL => (INTEGER, "Shifts a chosen byte or half left."),
            VSHR => (INTEGER, "Shifts a chosen byte or half right."),
            F2F => (MOVE, "Converts between sizes of float, or rounds to a whole number."),
            F2I => (MOVE, "Converts a float to an integer, saturating."),
            I2F => (MOVE, "Converts an integer to a float."),
            I2I => (MOVE, "Converts between sizes of integer."),
            MOV => (MOVE, "Copies."),
            PRMT => (MOVE, "Picks four bytes from two words."),
            SEL => (MOVE, "Takes a if the predicate is true, and else b."),
            SHFL => (MOVE, "Reads a value from another lane of the warp."),
            VOTE => (MOVE, "Gathers a predicate from the warp's active lanes."),
            CSET => (PREDICATE, "Tests the condition code into a register."),
            CSETP => (PREDICATE, "Tests the condition code into a predicate."),
            PSET => (PREDICATE, "Combines predicates into a register."),
            PSETP => (PREDICATE, "Combines predicates into a predicate."),
            P2R => (PREDICATE, "Copies the predicates or the condition code into bits of a register."),
            R2P => (PREDICATE, "Copies bits of a register into the predicates or the condition code."),
            TEX => (TEXTURE, "Samples a texture."),
            TEXS => (TEXTURE, "Samples a texture, with operands that need not be in consecutive registers."),
            TXD => (TEXTURE, "Samples a texture with given gradients."),
            TLD | TLDS => (TEXTURE, "Reads a texel, with no filtering."),
            TLD4 | TLD4S => (TEXTURE, "Reads one channel of the four texels that filtering would use."),
            TMML => (TEXTURE, "Gives the level that a sample would use."),
            TXQ => (TEXTURE, "Gives a texture's size or another of its properties."),
            TXA => (TEXTURE, "Reads the coverage of an antialiased texture."),
            STP => (TEXTURE, "Sets the phase of texture accesses, for their scheduling."),
            SULD => (TEXTURE, "Loads from a storage image."),
            SUST => (TEXTURE, "Stores to a storage image."),
            SUATOM => (TEXTURE, "Updates a texel atomically, and gives its old value."),
            SURED => (TEXTURE, "Updates a texel atomically."),
            LD => (MEMORY, "Loads through a pointer to global, shared or local memory."),
            ST => (MEMORY, "Stores through a pointer to global, shared or local memory."),
            LDC => (MEMORY, "Loads from a constant buffer."),
            LDG => (MEMORY, "Loads from global memory."),
            STG => (MEMORY, "Stores to global memory."),
            LDL => (MEMORY, "Loads from the thread's own memory."),
            STL => (MEMORY, "Stores to the thread's own memory."),
            LDS => (MEMORY, "Loads from workgroup memory."),
            STS => (MEMORY, "Stores to workgroup memory."),
            ATOM => (MEMORY, "Updates global memory atomically, and gives the old value."),
            ATOMS => (MEMORY, "Updates workgroup memory atomically, and gives the old value."),
            RED => (MEMORY, "Updates global memory atomically."),
            CCTL | CCTLL | CCTLT => (MEMORY, "Prefetches into, writes back or invalidates a cache."),
            MEMBAR => (MEMORY, "Orders the thread's memory accesses, as others see them."),
            ALD => (STAGE, "Loads attributes of a vertex or a patch."),
            AST => (STAGE, "Stores attributes for the next stage."),
            AL2P => (STAGE, "Turns an attribute's number into an address, for indexed access."),
            IPA => (STAGE, "Interpolates an attribute at the pixel."),
            ISBERD => (STAGE, "Finds where the attributes of one of a primitive's vertices are."),
            OUT => (STAGE, "Emits a geometry shader's vertex, or ends its strip."),
            PIXLD => (STAGE, "Reads the pixel's coverage or sample information."),
            BRA | JMP => (CONTROL, "Jumps."),
            BRX | JMX => (CONTROL, "Jumps to a computed address, as a switch does."),
            CAL | JCAL => (CONTROL, "Calls a function."),
            RET => (CONTROL, "Returns from a function."),
            PRET => (CONTROL, "Pushes the address that RET goes to."),
            SSY => (CONTROL, "Pushes the address at which diverging lanes join again."),
            SYNC => (CONTROL, "Goes to the address that SSY pushed, and waits there for the other lanes."),
            PBK => (CONTROL, "Pushes the address that BRK goes to."),
            BRK => (CONTROL, "Leaves a loop, for the address that PBK pushed."),
            PCNT => (CONTROL, "Pushes the address that CONT goes to."),
            CONT => (CONTROL, "Starts a loop's next turn, at the address that PCNT pushed."),
            PLONGJMP => (CONTROL, "Pushes the address that LONGJMP goes to."),
            LONGJMP => (CONTROL, "Unwinds to the address that PLONGJMP pushed."),
            PEXIT => (CONTROL, "Pushes an address that EXIT goes to."),
            EXIT => (CONTROL, "Ends the thread."),
            KIL => (CONTROL, "Discards the pixel."),
            BPT => (CONTROL, "Enters the debugger or the trap handler."),
            BAR => (SYSTEM, "Waits for the workgroup's threads, or signals its arrival."),
            B2R => (SYSTEM, "Reads a barrier's state or result."),
            R2B => (SYSTEM, "Writes a barrier's state."),
            S2R | CS2R => (SYSTEM, "Reads a system register, such as the thread's number or the clock."),
            DEPBAR => (SYSTEM, "Waits for earlier instructions whose results are pending."),
            GETCRSPTR | SETCRSPTR => (SYSTEM, "Reads or writes the pointer of the reconvergence stack."),
            GETLMEMBASE | SETLMEMBASE => (SYSTEM, "Reads or writes the base of the thread's own memory."),
            IDE => (SYSTEM, "Turns interrupts on or off."),
            LEPC => (SYSTEM, "Gives the address of the code."),
            SAM => (SYSTEM, "Makes the helper lanes of each quad active."),
            RAM => (SYSTEM, "Restores the active lanes, after SAM."),
            RTT => (SYSTEM, "Returns from the trap handler."),
            NOP => (SYSTEM, "Does nothing."),
        }
    }
}

fn mnemonic(line: &str) -> Option<&str> {
    line.split([' ', '\t', ';', '{']).find(|word| !word.is_empty() && !word.starts_with('@'))
}

/// What the suffixes on a line of a listing mean.
pub fn modifiers(line: &str) -> Vec<(&'static str, &'static str)> {
    const SUFFIXES: [(&str, &str); 24] = [
        ("FTZ", "flushes denormals to zero"),
        ("FMZ", "flushes denormals, and makes zero times anything zero"),
        ("SAT", "saturates the result"),
        ("RZ", "rounds towards zero"),
        ("RM", "rounds down"),
        ("RP", "rounds up"),
        ("X", "takes the carry from the condition code"),
        ("HI", "gives the high word"),
        ("BF", "gives 1.0 for true"),
        ("E", "has a 64-bit address"),
        ("RCP", "gives 1 / x"),
        ("RSQ", "gives 1 / √x"),
        ("EX2", "is for 2 to the power of x"),
        ("LG2", "gives the logarithm to base 2"),
        ("LZ", "reads level 0"),
        ("LL", "reads a given level"),
        ("LB", "biases the level"),
        ("DC", "compares depths"),
        ("AOFFI", "has a texel offset"),
        ("NODEP", "has a result that no derivative depends on"),
        ("PSL", "shifts the product left by 16"),
        ("MRG", "puts the low half of b in the result's high half"),
        ("CBCC", "adds b, shifted left by 16, to c"),
        ("PASS", "does not multiply, so it does not correct for perspective"),
    ];
    let suffixes: Vec<&str> = mnemonic(line).unwrap_or("").split('.').skip(1).collect();
    SUFFIXES.into_iter().filter(|row| suffixes.contains(&row.0)).collect()
}
