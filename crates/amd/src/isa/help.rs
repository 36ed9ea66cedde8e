//! Says in a line what an opcode does, from the parts of its mnemonic.

use super::Opcode;

/// Each row has a part of a mnemonic, or several with `|` between them, and what it says.
type Rows = &'static [(&'static str, &'static str)];

const FAMILIES: Rows = &[
    ("s_buffer", "Scalar memory"),
    ("s_load|s_store|s_scratch|s_atomic|s_dcache|s_atc", "Scalar memory"),
    ("s_branch|s_cbranch|s_call|s_setpc|s_swappc|s_getpc|s_endpgm|s_rfe|s_subvector", "Control flow"),
    ("s_waitcnt|s_wait|s_barrier|s_nop|s_sleep|s_sendmsg|s_sendmsghalt|s_clause|s_inst", "Synchronization"),
    ("s", "Scalar ALU"),
    ("v_interp", "Interpolation"),
    ("v", "Vector ALU"),
    ("ds", "Data share"),
    ("image", "Image"),
    ("exp", "Export"),
    ("buffer|tbuffer|flat|global|scratch", "Vector memory"),
];

/// Whole mnemonics, less their types.
const WHOLE: Rows = &[
    ("exp", "Sends up to four values to a render target, a position or a parameter"),
    ("s_addc", "Adds, with SCC as the carry in and out"),
    ("s_subb", "Subtracts, with SCC as the borrow in and out"),
    ("s_cselect", "Takes the first source if SCC is set, and else the second"),
    ("s_cmov|s_cmovk", "Copies if SCC is set"),
    ("s_movk", "Copies a 16-bit constant, sign-extended"),
    ("s_addk", "Adds a 16-bit constant to a register"),
    ("s_mulk", "Multiplies a register by a 16-bit constant"),
    ("s_lshl1_add|s_lshl2_add|s_lshl3_add|s_lshl4_add", "Shifts left by the number in its name, then adds"),
    ("s_pack_ll|s_pack_lh|s_pack_hh", "Joins the low (l) or high (h) halves of two sources"),
    ("s_absdiff", "Gives the absolute difference"),
    ("s_wqm", "Sets all four bits of each quad that has any set, so that helper pixels run"),
    ("s_quadmask", "Gives a bit for each quad that has any bit set"),
    ("s_bcnt0", "Counts the bits that are clear"),
    ("s_bcnt1", "Counts the bits that are set"),
    ("s_ff0", "Finds the lowest clear bit, or gives -1"),
    ("s_ff1|v_ffbl", "Finds the lowest set bit, or gives -1"),
    (
        "s_flbit|v_ffbh",
        "Counts the leading zeros, or if signed the leading sign bits; gives -1 if that is all",
    ),
    ("s_sext", "Sign-extends"),
    ("s_bitset0", "Clears one bit"),
    ("s_bitset1", "Sets one bit"),
    ("s_bitcmp0", "Sets SCC if a bit is clear"),
    ("s_bitcmp1", "Sets SCC if a bit is set"),
    ("s_bitreplicate", "Doubles each bit"),
    ("s_getpc", "Gives the address of the next instruction"),
    ("s_setpc", "Jumps to the address in two registers"),
    ("s_swappc", "Calls the address in two registers, and saves the return address"),
    ("s_call", "Calls a label, and saves the return address"),
    ("s_rfe", "Returns from a trap handler"),
    ("s_branch", "Jumps"),
    ("s_cbranch_scc0", "Jumps if SCC is clear"),
    ("s_cbranch_scc1", "Jumps if SCC is set"),
    ("s_cbranch_vccz", "Jumps if no bit of VCC is set"),
    ("s_cbranch_vccnz", "Jumps if any bit of VCC is set"),
    ("s_cbranch_execz", "Jumps if no lane is active"),
    ("s_cbranch_execnz", "Jumps if any lane is active"),
    ("s_cbranch_cdbgsys|s_cbranch_cdbguser", "Jumps if a debugger has set a flag"),
    ("s_cbranch_cdbgsys_or_user|s_cbranch_cdbgsys_and_user", "Jumps on two flags that a debugger sets"),
    ("s_endpgm|s_endpgm_saved|s_endpgm_ordered_ps_done", "Ends the wave"),
    ("s_code_end", "Pads the end of the code, and never runs"),
    ("s_subvector_loop_begin", "Starts a region that a wave of 64 runs once for each half"),
    ("s_subvector_loop_end", "Ends a region that a wave of 64 runs once for each half"),
    ("s_barrier", "Waits until every wave of the workgroup has come this far"),
    ("s_waitcnt", "Waits until no more than the given numbers of memory accesses and exports are pending"),
    ("s_waitcnt_vscnt", "Waits for vector stores"),
    ("s_waitcnt_vmcnt", "Waits for vector loads"),
    ("s_waitcnt_expcnt", "Waits for exports"),
    ("s_waitcnt_lgkmcnt", "Waits for scalar loads, data share accesses and messages"),
    ("s_waitcnt_depctr", "Waits for earlier ALU instructions, to avoid a hazard"),
    ("s_wait_idle", "Waits until all of the wave's work is done"),
    ("s_nop|v_nop|ds_nop", "Does nothing"),
    ("s_sleep", "Pauses the wave for a while"),
    ("s_wakeup", "Wakes the workgroup's sleeping waves"),
    ("s_sethalt", "Halts or resumes the wave"),
    ("s_setkill", "Sets the flag that kills the wave"),
    ("s_setprio", "Sets the wave's priority"),
    ("s_sendmsg", "Sends a message to fixed-function hardware, such as a request for export space"),
    ("s_sendmsghalt", "Sends a message, and halts"),
    ("s_trap", "Enters the trap handler"),
    ("s_clause", "Asks that the next memory instructions be issued together"),
    ("s_inst_prefetch", "Sets how far ahead instructions are fetched"),
    ("s_version", "Records the code's version, and does nothing"),
    ("s_incperflevel|s_decperflevel", "Changes a performance counter"),
    ("s_ttracedata|s_ttracedata_imm", "Sends a word to the thread trace"),
    ("s_getreg", "Reads bits of a hardware register"),
    ("s_setreg|s_setreg_imm32", "Writes bits of a hardware register"),
    ("s_round_mode", "Sets how floats are rounded"),
    ("s_denorm_mode", "Sets whether denormals are flushed"),
    ("s_memtime|s_memrealtime", "Reads a clock"),
    ("s_get_waveid_in_workgroup", "Gives the wave's number in its workgroup"),
    ("s_icache_inv|s_dcache_inv|s_gl1_inv|buffer_gl0_inv|buffer_gl1_inv", "Invalidates a cache"),
    ("s_dcache_wb", "Writes the scalar cache back"),
    ("s_dcache_discard|s_dcache_discard_x2", "Discards lines of the scalar cache"),
    ("s_atc_probe|s_atc_probe_buffer", "Prefetches an address's translation"),
    ("v_pipeflush", "Flushes the vector pipeline"),
    ("v_clrexcp", "Clears the wave's float exceptions"),
    ("v_cndmask", "Takes the second source where the lane's bit of the mask is set, and else the first"),
    ("v_readfirstlane", "Copies the lowest active lane's value to a scalar register"),
    ("v_readlane", "Copies one lane's value to a scalar register"),
    ("v_writelane", "Copies a scalar into one lane"),
    ("v_permlane16", "Reads a chosen lane of the same row of 16"),
    ("v_permlanex16", "Reads a chosen lane of the other row of 16"),
    ("v_mbcnt_lo", "Adds the number of a mask's set bits below this lane, among lanes 0 to 31"),
    ("v_mbcnt_hi", "Adds the number of a mask's set bits below this lane, among lanes 32 to 63"),
    ("v_bcnt", "Adds the number of set bits to the second source"),
    ("v_interp_p1|v_interp_p1ll|v_interp_p1lv", "Starts interpolating an attribute: P0 + i × P10"),
    ("v_interp_p2", "Finishes interpolating an attribute: adds j × P20"),
    ("v_interp_mov", "Reads one of an attribute's terms, as flat shading does"),
    ("v_cubeid", "Gives the face of a cube map that a direction points at"),
    ("v_cubesc|v_cubetc", "Gives a direction's s or t coordinate on its cube face, not yet divided"),
    ("v_cubema", "Gives twice a direction's largest component"),
    ("v_div_scale", "Scales an operand of a division, so that the steps after it keep their precision"),
    ("v_div_fmas", "Does a division's last fused multiply-add, and undoes its scaling"),
    ("v_div_fixup", "Gives a division its results for zeros, infinities and NaNs"),
    ("v_trig_preop", "Gives a run of the bits of 2/π, for range reduction"),
    ("v_mullit", "Multiplies by the rules of Direct3D's LIT"),
    ("v_cvt", "Converts"),
    ("v_cvt_rpi", "Converts, rounding halves up"),
    ("v_cvt_flr", "Converts, rounding down"),
    ("v_cvt_off", "Converts four signed bits to sixteenths, as sample offsets are kept"),
    ("v_cvt_norm", "Converts to a normalized integer"),
    ("v_cvt_pkrtz", "Converts two values, rounding towards zero, and packs them"),
    ("v_cvt_pknorm", "Converts two values to normalized integers, and packs them"),
    ("v_cvt_pk|v_sat_pk", "Converts with saturation, and packs"),
    ("v_pack", "Packs two halves into a word"),
    ("v_frexp_exp", "Gives the exponent that goes with a mantissa from 0.5 to 1"),
    ("v_frexp_mant", "Gives the mantissa, from 0.5 to 1"),
    ("v_fma_mix|v_fma_mixlo|v_fma_mixhi", "Gives a × b + c, where each source is a half or a float"),
    ("v_lshl_add", "Gives (a << b) + c"),
    ("v_add_lshl", "Gives (a + b) << c"),
    ("v_lshl_or", "Gives (a << b) | c"),
    ("v_and_or", "Gives (a & b) | c"),
    ("v_xad", "Gives (a ^ b) + c"),
    ("ds_swizzle", "Exchanges values between lanes in a fixed pattern"),
    ("ds_permute", "Sends each lane's value to the lane that it names"),
    ("ds_bpermute", "Reads the value of the lane that each lane names"),
    ("ds_append", "Adds the number of active lanes to a counter, and gives its old value"),
    ("ds_consume", "Subtracts the number of active lanes from a counter, and gives its old value"),
    ("ds_ordered_count", "Updates a global counter, in the order in which waves were launched"),
    ("ds_gws_init|ds_gws_barrier", "Sets up or waits at a barrier among all waves"),
    (
        "ds_gws_sema_p|ds_gws_sema_v|ds_gws_sema_br|ds_gws_sema_release_all",
        "Waits on or signals a global semaphore",
    ),
    ("image_get_resinfo", "Gives a texture's size and its number of levels"),
    ("image_get_lod", "Gives the level that a sample would use"),
    ("image_msaa_load", "Reads one channel of four samples"),
    (
        "image_bvh_intersect_ray|image_bvh64_intersect_ray",
        "Tests a ray against a node of a bounding volume hierarchy",
    ),
];

const OPERATIONS: Rows = &[
    ("mov", "Copies"),
    ("movrels|movreld|movrelsd", "Copies between registers whose numbers are offset by M0"),
    ("swap", "Swaps two values"),
    ("swaprel", "Swaps two registers whose numbers are offset by M0"),
    ("add", "Adds"),
    ("add3", "Adds three values"),
    ("sub", "Subtracts"),
    ("subrev|rsub", "Subtracts, with the operands the other way round"),
    ("csub", "Subtracts, stopping at zero"),
    ("mul", "Multiplies"),
    ("mad", "Gives a × b + c"),
    ("fma", "Gives a × b + c, rounded once"),
    ("mac", "Adds a × b to the destination"),
    ("fmac", "Adds a × b to the destination, rounded once"),
    ("madmk|fmamk", "Gives a × constant + b"),
    ("madak|fmaak", "Gives a × b + constant"),
    ("dot2|dot4|dot8", "Adds the dot product of two packed vectors to a third source"),
    ("dot2c|dot4c", "Adds the dot product of two packed vectors to the destination"),
    ("min|fmin", "Takes the lesser"),
    ("max|fmax", "Takes the greater"),
    ("smin", "Takes the lesser, as signed integers"),
    ("smax", "Takes the greater, as signed integers"),
    ("umin", "Takes the lesser, as unsigned integers"),
    ("umax", "Takes the greater, as unsigned integers"),
    ("min3", "Takes the least of three"),
    ("max3", "Takes the greatest of three"),
    ("med3", "Takes the middle one of three, which clamps"),
    ("abs", "Gives the absolute value"),
    ("and", "Gives a & b"),
    ("or", "Gives a | b"),
    ("xor", "Gives a ^ b"),
    ("or3", "Gives a | b | c"),
    ("xor3", "Gives a ^ b ^ c"),
    ("andn1", "Gives ~a & b"),
    ("andn2", "Gives a & ~b"),
    ("orn1", "Gives ~a | b"),
    ("orn2", "Gives a | ~b"),
    ("nand", "Gives ~(a & b)"),
    ("nor", "Gives ~(a | b)"),
    ("xnor", "Gives ~(a ^ b)"),
    ("not", "Inverts every bit"),
    ("brev|bfrev", "Reverses the bits"),
    ("lshl", "Shifts left"),
    ("lshr", "Shifts right, filling with zeros"),
    ("ashr", "Shifts right, filling with the sign"),
    ("lshlrev", "Shifts the second source left by the first"),
    ("lshrrev", "Shifts the second source right by the first, filling with zeros"),
    ("ashrrev", "Shifts the second source right by the first, filling with the sign"),
    ("bfe", "Extracts a field of bits"),
    ("bfm", "Makes a mask from a width and an offset"),
    ("bfi", "Takes bits of b where a is set, and else of c"),
    (
        "alignbit|alignbyte",
        "Takes a word from two joined words, at an offset in bits or bytes as its name says",
    ),
    ("perm", "Picks four bytes from two words"),
    ("lerp", "Averages each pair of bytes"),
    ("sad|qsad", "Sums absolute differences"),
    ("msad|mqsad", "Sums absolute differences, skipping bytes of the reference that are zero"),
    ("trunc", "Rounds towards zero"),
    ("ceil", "Rounds up"),
    ("floor", "Rounds down"),
    ("rndne", "Rounds to the nearest whole number, ties to even"),
    ("fract", "Gives x − floor(x)"),
    ("exp", "Gives 2 to the power of x"),
    ("log", "Gives the logarithm to base 2"),
    ("rcp", "Gives 1 / x"),
    ("rsq", "Gives 1 / √x"),
    ("sqrt", "Gives √x"),
    ("sin", "Gives the sine of an angle in turns"),
    ("cos", "Gives the cosine of an angle in turns"),
    ("ldexp", "Multiplies by a power of 2"),
    ("inc", "Counts up, wrapping to zero past the operand"),
    ("dec", "Counts down, wrapping to the operand below zero"),
    ("mskor", "Clears the bits of a mask, then sets others"),
    ("wrap", "Subtracts if that leaves no less than zero, and else adds"),
    ("cmpswap|fcmpswap|cmpst", "Stores if memory holds the expected value"),
    ("condxchg32", "Exchanges each word whose new value has its top bit set"),
    ("wrxchg", "Exchanges"),
    ("wrxchg2|wrxchg2st64", "Exchanges at two addresses"),
    ("load|read", "Loads"),
    ("store|write", "Stores"),
    ("read2|read2st64", "Loads from two addresses"),
    ("write2|write2st64", "Stores to two addresses"),
    ("sample", "Samples a texture"),
    ("gather4", "Reads one channel of the four texels that filtering would use"),
    ("gather4h", "Reads one channel of four texels in a row"),
];

const PLACES: Rows = &[
    ("s_buffer", "through a buffer descriptor, once for the wave"),
    ("s_load|s_store|s_atomic", "through a pointer, once for the wave"),
    ("s_scratch|scratch", "in private memory"),
    ("buffer", "through a buffer descriptor"),
    ("tbuffer", "through a buffer descriptor, in the instruction's own format"),
    ("global", "through a pointer to global memory"),
    ("flat", "through a pointer to global, shared or private memory"),
    ("ds", "in workgroup memory"),
    ("image_load|image_store|image_atomic", "at a texel, with no sampler"),
];

const QUALIFIERS: Rows = &[
    ("atomic", "atomically"),
    ("rtn", "giving the old value"),
    ("src2", "with its operand in memory too"),
    ("saveexec", "into EXEC, with the old EXEC as b, and saves the old EXEC"),
    ("wrexec", "into EXEC and the destination, with the old EXEC as b"),
    ("co", "with a carry out"),
    ("ci", "and in"),
    ("nc", "with no carry"),
    ("lo", "keeping the low half"),
    ("legacy", "where zero times anything is zero"),
    ("iflag", "for an integer division"),
    ("pk", "on packed parts"),
    ("2", "with an offset for each side"),
    ("format", "converting the format"),
    ("x", "one channel"),
    ("xy", "two channels"),
    ("xyz", "three channels"),
    ("xyzw", "four channels"),
    ("byte", "a byte"),
    ("ubyte", "a byte, zero-extended"),
    ("sbyte", "a byte, sign-extended"),
    ("short", "16 bits"),
    ("ushort", "16 bits, zero-extended"),
    ("sshort", "16 bits, sign-extended"),
    ("dword", "a word"),
    ("dwordx2", "2 words"),
    ("dwordx3", "3 words"),
    ("dwordx4", "4 words"),
    ("dwordx8", "8 words"),
    ("dwordx16", "16 words"),
    ("x2", "on 64 bits"),
    ("d16", "with 16 bits of the register"),
    ("hi", "the high half"),
    ("addtid", "at a word for each lane"),
    ("mip", "at a given level"),
    ("pck", "packed"),
    ("sgn", "sign-extended"),
    ("c", "comparing depths"),
    ("l", "at a given level"),
    ("lz", "at level 0"),
    ("b", "with a bias"),
    ("d", "with given gradients"),
    ("cd", "with given coarse gradients"),
    ("cl", "with a least level"),
    ("o", "with a texel offset"),
    ("a", "with adjusted gradients"),
    ("g16", "which are halves"),
];

const RELATIONS: Rows = &[
    ("f", "never"),
    ("t|tru", "always"),
    ("eq", "if a = b"),
    ("ne|lg", "if a < b or a > b"),
    ("lt", "if a < b"),
    ("le", "if a ≤ b"),
    ("gt", "if a > b"),
    ("ge", "if a ≥ b"),
    ("o", "if neither is a NaN"),
    ("u", "if either is a NaN"),
    ("neq", "unless a = b"),
    ("nlg", "unless a < b or a > b"),
    ("nlt", "unless a < b"),
    ("nle", "unless a ≤ b"),
    ("ngt", "unless a > b"),
    ("nge", "unless a ≥ b"),
    ("class", "if a is of a class, such as NaN or zero, that the mask b lists"),
];

const COMPARISONS: Rows = &[
    ("s_cmp|s_cmpk", "Sets SCC"),
    ("v_cmp", "Sets each active lane's bit of a mask"),
    ("v_cmpx", "Keeps a lane active in EXEC"),
];

fn find(rows: Rows, part: &str) -> Option<&'static str> {
    rows.iter().find(|row| row.0.split('|').any(|known| known == part)).map(|row| row.1)
}

/// The row for the first two parts of a mnemonic, or else for its first.
fn find_by_start(rows: Rows, parts: &[&str]) -> Option<&'static str> {
    find(rows, &parts[..parts.len().min(2)].join("_")).or_else(|| find(rows, parts[0]))
}

/// `f32` as `32-bit float`.
fn type_name(part: &str) -> Option<String> {
    if let Some(byte) = part.strip_prefix("ubyte").filter(|byte| !byte.is_empty()) {
        return Some(format!("unsigned byte {byte}"));
    }
    let (letter, bits) = part.split_at_checked(1)?;
    let kind =
        find(&[("f", "-bit float"), ("i", "-bit signed"), ("u", "-bit unsigned"), ("b", " bits")], letter)?;
    bits.parse::<u8>().ok().map(|bits| format!("{bits}{kind}"))
}

impl Opcode {
    /// The opcode of a line of a listing, whose name may end with that of an encoding.
    pub fn of_line(line: &str) -> Option<Self> {
        let name = line.split_whitespace().next()?.to_ascii_lowercase();
        let endings = ["_e32", "_e64", "_sdwa", "_dpp"];
        let name = endings.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name);
        Self::ALL.iter().copied().find(|opcode| opcode.name() == name)
    }

    /// Its family, and what it does.
    pub fn help(self) -> Option<(&'static str, String)> {
        let (parts, types): (Vec<&str>, Vec<&str>) =
            self.name().split('_').partition(|part| type_name(part).is_none());
        let mut clauses = Vec::new();
        if let Some(whole) = find(WHOLE, &parts.join("_")) {
            clauses.push(whole.to_owned());
        } else if let Some(target) = find_by_start(COMPARISONS, &parts) {
            clauses.push(format!("{target} {}", find(RELATIONS, parts.get(2)?)?));
        } else {
            let operation = (1..parts.len()).find(|&place| find(OPERATIONS, parts[place]).is_some())?;
            let place = find_by_start(PLACES, &parts);
            clauses.extend(find(OPERATIONS, parts[operation]).map(String::from));
            for (_, part) in parts.iter().enumerate().skip(1).filter(|&(at, _)| at != operation) {
                if !matches!(*part, "buffer" | "scratch") {
                    clauses.push(find(QUALIFIERS, part)?.into());
                }
            }
            let is_shared_atomic =
                parts[0] == "ds" && !parts[1].starts_with("read") && !parts[1].starts_with("write");
            clauses
                .extend(is_shared_atomic.then_some("atomically").into_iter().chain(place).map(String::from));
        }
        let types: Vec<String> = types.into_iter().filter_map(type_name).collect();
        let types = if types.is_empty() { String::new() } else { format!(" ({})", types.join(" from ")) };
        Some((find_by_start(FAMILIES, &parts)?, format!("{}{types}.", clauses.join(", "))))
    }
}

/// What the modifiers on a line of a listing mean.
pub fn modifiers(line: &str) -> Vec<(&'static str, &'static str)> {
    const MODIFIERS: Rows = &[
        ("clamp", "saturates the result"),
        ("mul", "multiplies the result"),
        ("div", "divides the result"),
        ("glc", "bypasses the nearest cache; on an atomic, gives the old value"),
        ("slc", "marks the data as streamed"),
        ("dlc", "bypasses the device-level cache"),
        ("idxen", "takes the element's index from a vector register"),
        ("offen", "takes a byte offset from a vector register"),
        ("dmask", "chooses the channels"),
        ("unorm", "takes coordinates in texels"),
        ("gds", "uses the global data share, not the workgroup's"),
        ("done", "marks the last export of its kind"),
        ("vm", "makes EXEC the mask of pixels that survive"),
        ("compr", "sends pairs of halves"),
        ("quad_perm", "reads the first source from another lane of the quad"),
        ("row_shl", "reads the first source from a higher lane of the row of 16"),
        ("row_shr", "reads the first source from a lower lane of the row of 16"),
        ("row_xmask", "reads the first source from the lane whose number differs in these bits"),
        ("bound_ctrl", "reads zero from a lane that is absent"),
        ("op_sel", "chooses the high or low half of each operand"),
        ("dst_sel", "writes a byte or a half of the destination"),
    ];
    let words: Vec<&str> =
        line.split_whitespace().skip(1).filter_map(|word| word.split(':').next()).collect();
    MODIFIERS.iter().copied().filter(|row| words.contains(&row.0)).collect()
}
