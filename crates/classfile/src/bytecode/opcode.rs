//! The opcode table. The decoder, the class writer, the assembler and the disassembler all work from it.

use super::instruction::{BinaryOp, Comparands, Condition, Element, Instruction, InvokeKind, NanOrder, StackOp};
use super::operands::{Format, Operands, read_operands};
use crate::descriptor::{Kind, Primitive};
use crate::error::CodeProblem;

/// Each row is: number, name, mnemonic, the format and names of any operands, and the instruction that it means.
macro_rules! opcodes {
    (@format) => { Format::None };
    (@format $format:ident) => { Format::$format };
    ($($byte:literal $name:ident $mnemonic:literal $($format:ident $operands:tt)? => $meaning:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Opcode { $($name = $byte),* }

        impl Opcode {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            #[inline]
            pub fn from_byte(byte: u8) -> Option<Self> {
                match byte { $($byte => Some(Self::$name),)* _ => None }
            }

            pub fn from_mnemonic(mnemonic: &str) -> Option<Self> {
                match mnemonic { $($mnemonic => Some(Self::$name),)* _ => None }
            }

            pub fn mnemonic(self) -> &'static str {
                match self { $(Self::$name => $mnemonic),* }
            }

            pub fn format(self) -> Format {
                match self { $(Self::$name => opcodes!(@format $($format)?)),* }
            }

            #[inline]
            #[allow(unused_parens)]
            pub(super) fn decode<'a>(self, from: &mut Operands<'a>) -> Result<Instruction<'a>, CodeProblem> {
                use {Comparands::*, Condition::*, Instruction::*};
                Ok(match self {
                    $(Self::$name => {
                        $(let $operands = read_operands!($format, from);)?
                        $meaning
                    })*
                })
            }
        }
    };
}

impl Opcode {
    /// The prefix that doubles the size of a local's number, and of the amount in `iinc`.
    pub const WIDE: u8 = 196;
}

opcodes! {
    0 Nop "nop" => Nop,
    1 AconstNull "aconst_null" => Null,
    2 IconstM1 "iconst_m1" => Int(-1),
    3 Iconst0 "iconst_0" => Int(0),
    4 Iconst1 "iconst_1" => Int(1),
    5 Iconst2 "iconst_2" => Int(2),
    6 Iconst3 "iconst_3" => Int(3),
    7 Iconst4 "iconst_4" => Int(4),
    8 Iconst5 "iconst_5" => Int(5),
    9 Lconst0 "lconst_0" => Long(0),
    10 Lconst1 "lconst_1" => Long(1),
    11 Fconst0 "fconst_0" => Float(0.0),
    12 Fconst1 "fconst_1" => Float(1.0),
    13 Fconst2 "fconst_2" => Float(2.0),
    14 Dconst0 "dconst_0" => Double(0.0),
    15 Dconst1 "dconst_1" => Double(1.0),
    16 Bipush "bipush" Byte(value) => Int(value),
    17 Sipush "sipush" Short(value) => Int(value),
    18 Ldc "ldc" NarrowConstant(index) => Constant { index, words: 1 },
    19 LdcW "ldc_w" Constant(index) => Constant { index, words: 1 },
    20 Ldc2W "ldc2_w" Constant(index) => Constant { index, words: 2 },
    21 Iload "iload" Local(local) => Load(Kind::Int, local),
    22 Lload "lload" Local(local) => Load(Kind::Long, local),
    23 Fload "fload" Local(local) => Load(Kind::Float, local),
    24 Dload "dload" Local(local) => Load(Kind::Double, local),
    25 Aload "aload" Local(local) => Load(Kind::Reference, local),
    26 Iload0 "iload_0" => Load(Kind::Int, 0),
    27 Iload1 "iload_1" => Load(Kind::Int, 1),
    28 Iload2 "iload_2" => Load(Kind::Int, 2),
    29 Iload3 "iload_3" => Load(Kind::Int, 3),
    30 Lload0 "lload_0" => Load(Kind::Long, 0),
    31 Lload1 "lload_1" => Load(Kind::Long, 1),
    32 Lload2 "lload_2" => Load(Kind::Long, 2),
    33 Lload3 "lload_3" => Load(Kind::Long, 3),
    34 Fload0 "fload_0" => Load(Kind::Float, 0),
    35 Fload1 "fload_1" => Load(Kind::Float, 1),
    36 Fload2 "fload_2" => Load(Kind::Float, 2),
    37 Fload3 "fload_3" => Load(Kind::Float, 3),
    38 Dload0 "dload_0" => Load(Kind::Double, 0),
    39 Dload1 "dload_1" => Load(Kind::Double, 1),
    40 Dload2 "dload_2" => Load(Kind::Double, 2),
    41 Dload3 "dload_3" => Load(Kind::Double, 3),
    42 Aload0 "aload_0" => Load(Kind::Reference, 0),
    43 Aload1 "aload_1" => Load(Kind::Reference, 1),
    44 Aload2 "aload_2" => Load(Kind::Reference, 2),
    45 Aload3 "aload_3" => Load(Kind::Reference, 3),
    46 Iaload "iaload" => ArrayLoad(Element::Int),
    47 Laload "laload" => ArrayLoad(Element::Long),
    48 Faload "faload" => ArrayLoad(Element::Float),
    49 Daload "daload" => ArrayLoad(Element::Double),
    50 Aaload "aaload" => ArrayLoad(Element::Reference),
    51 Baload "baload" => ArrayLoad(Element::Byte),
    52 Caload "caload" => ArrayLoad(Element::Char),
    53 Saload "saload" => ArrayLoad(Element::Short),
    54 Istore "istore" Local(local) => Store(Kind::Int, local),
    55 Lstore "lstore" Local(local) => Store(Kind::Long, local),
    56 Fstore "fstore" Local(local) => Store(Kind::Float, local),
    57 Dstore "dstore" Local(local) => Store(Kind::Double, local),
    58 Astore "astore" Local(local) => Store(Kind::Reference, local),
    59 Istore0 "istore_0" => Store(Kind::Int, 0),
    60 Istore1 "istore_1" => Store(Kind::Int, 1),
    61 Istore2 "istore_2" => Store(Kind::Int, 2),
    62 Istore3 "istore_3" => Store(Kind::Int, 3),
    63 Lstore0 "lstore_0" => Store(Kind::Long, 0),
    64 Lstore1 "lstore_1" => Store(Kind::Long, 1),
    65 Lstore2 "lstore_2" => Store(Kind::Long, 2),
    66 Lstore3 "lstore_3" => Store(Kind::Long, 3),
    67 Fstore0 "fstore_0" => Store(Kind::Float, 0),
    68 Fstore1 "fstore_1" => Store(Kind::Float, 1),
    69 Fstore2 "fstore_2" => Store(Kind::Float, 2),
    70 Fstore3 "fstore_3" => Store(Kind::Float, 3),
    71 Dstore0 "dstore_0" => Store(Kind::Double, 0),
    72 Dstore1 "dstore_1" => Store(Kind::Double, 1),
    73 Dstore2 "dstore_2" => Store(Kind::Double, 2),
    74 Dstore3 "dstore_3" => Store(Kind::Double, 3),
    75 Astore0 "astore_0" => Store(Kind::Reference, 0),
    76 Astore1 "astore_1" => Store(Kind::Reference, 1),
    77 Astore2 "astore_2" => Store(Kind::Reference, 2),
    78 Astore3 "astore_3" => Store(Kind::Reference, 3),
    79 Iastore "iastore" => ArrayStore(Element::Int),
    80 Lastore "lastore" => ArrayStore(Element::Long),
    81 Fastore "fastore" => ArrayStore(Element::Float),
    82 Dastore "dastore" => ArrayStore(Element::Double),
    83 Aastore "aastore" => ArrayStore(Element::Reference),
    84 Bastore "bastore" => ArrayStore(Element::Byte),
    85 Castore "castore" => ArrayStore(Element::Char),
    86 Sastore "sastore" => ArrayStore(Element::Short),
    87 Pop "pop" => Stack(StackOp::Pop),
    88 Pop2 "pop2" => Stack(StackOp::Pop2),
    89 Dup "dup" => Stack(StackOp::Dup),
    90 DupX1 "dup_x1" => Stack(StackOp::DupX1),
    91 DupX2 "dup_x2" => Stack(StackOp::DupX2),
    92 Dup2 "dup2" => Stack(StackOp::Dup2),
    93 Dup2X1 "dup2_x1" => Stack(StackOp::Dup2X1),
    94 Dup2X2 "dup2_x2" => Stack(StackOp::Dup2X2),
    95 Swap "swap" => Stack(StackOp::Swap),
    96 Iadd "iadd" => Binary(BinaryOp::Add, Kind::Int),
    97 Ladd "ladd" => Binary(BinaryOp::Add, Kind::Long),
    98 Fadd "fadd" => Binary(BinaryOp::Add, Kind::Float),
    99 Dadd "dadd" => Binary(BinaryOp::Add, Kind::Double),
    100 Isub "isub" => Binary(BinaryOp::Sub, Kind::Int),
    101 Lsub "lsub" => Binary(BinaryOp::Sub, Kind::Long),
    102 Fsub "fsub" => Binary(BinaryOp::Sub, Kind::Float),
    103 Dsub "dsub" => Binary(BinaryOp::Sub, Kind::Double),
    104 Imul "imul" => Binary(BinaryOp::Mul, Kind::Int),
    105 Lmul "lmul" => Binary(BinaryOp::Mul, Kind::Long),
    106 Fmul "fmul" => Binary(BinaryOp::Mul, Kind::Float),
    107 Dmul "dmul" => Binary(BinaryOp::Mul, Kind::Double),
    108 Idiv "idiv" => Binary(BinaryOp::Div, Kind::Int),
    109 Ldiv "ldiv" => Binary(BinaryOp::Div, Kind::Long),
    110 Fdiv "fdiv" => Binary(BinaryOp::Div, Kind::Float),
    111 Ddiv "ddiv" => Binary(BinaryOp::Div, Kind::Double),
    112 Irem "irem" => Binary(BinaryOp::Rem, Kind::Int),
    113 Lrem "lrem" => Binary(BinaryOp::Rem, Kind::Long),
    114 Frem "frem" => Binary(BinaryOp::Rem, Kind::Float),
    115 Drem "drem" => Binary(BinaryOp::Rem, Kind::Double),
    116 Ineg "ineg" => Negate(Kind::Int),
    117 Lneg "lneg" => Negate(Kind::Long),
    118 Fneg "fneg" => Negate(Kind::Float),
    119 Dneg "dneg" => Negate(Kind::Double),
    120 Ishl "ishl" => Binary(BinaryOp::Shl, Kind::Int),
    121 Lshl "lshl" => Binary(BinaryOp::Shl, Kind::Long),
    122 Ishr "ishr" => Binary(BinaryOp::Shr, Kind::Int),
    123 Lshr "lshr" => Binary(BinaryOp::Shr, Kind::Long),
    124 Iushr "iushr" => Binary(BinaryOp::Ushr, Kind::Int),
    125 Lushr "lushr" => Binary(BinaryOp::Ushr, Kind::Long),
    126 Iand "iand" => Binary(BinaryOp::And, Kind::Int),
    127 Land "land" => Binary(BinaryOp::And, Kind::Long),
    128 Ior "ior" => Binary(BinaryOp::Or, Kind::Int),
    129 Lor "lor" => Binary(BinaryOp::Or, Kind::Long),
    130 Ixor "ixor" => Binary(BinaryOp::Xor, Kind::Int),
    131 Lxor "lxor" => Binary(BinaryOp::Xor, Kind::Long),
    132 Iinc "iinc" LocalAndAmount(local, amount) => Increment { local, amount },
    133 I2l "i2l" => Convert { from: Kind::Int, to: Kind::Long },
    134 I2f "i2f" => Convert { from: Kind::Int, to: Kind::Float },
    135 I2d "i2d" => Convert { from: Kind::Int, to: Kind::Double },
    136 L2i "l2i" => Convert { from: Kind::Long, to: Kind::Int },
    137 L2f "l2f" => Convert { from: Kind::Long, to: Kind::Float },
    138 L2d "l2d" => Convert { from: Kind::Long, to: Kind::Double },
    139 F2i "f2i" => Convert { from: Kind::Float, to: Kind::Int },
    140 F2l "f2l" => Convert { from: Kind::Float, to: Kind::Long },
    141 F2d "f2d" => Convert { from: Kind::Float, to: Kind::Double },
    142 D2i "d2i" => Convert { from: Kind::Double, to: Kind::Int },
    143 D2l "d2l" => Convert { from: Kind::Double, to: Kind::Long },
    144 D2f "d2f" => Convert { from: Kind::Double, to: Kind::Float },
    145 I2b "i2b" => Narrow(Primitive::Byte),
    146 I2c "i2c" => Narrow(Primitive::Char),
    147 I2s "i2s" => Narrow(Primitive::Short),
    148 Lcmp "lcmp" => Compare(Kind::Long, NanOrder::Less),
    149 Fcmpl "fcmpl" => Compare(Kind::Float, NanOrder::Less),
    150 Fcmpg "fcmpg" => Compare(Kind::Float, NanOrder::Greater),
    151 Dcmpl "dcmpl" => Compare(Kind::Double, NanOrder::Less),
    152 Dcmpg "dcmpg" => Compare(Kind::Double, NanOrder::Greater),
    153 Ifeq "ifeq" Branch(target) => If { condition: Eq, operands: IntAndZero, target },
    154 Ifne "ifne" Branch(target) => If { condition: Ne, operands: IntAndZero, target },
    155 Iflt "iflt" Branch(target) => If { condition: Lt, operands: IntAndZero, target },
    156 Ifge "ifge" Branch(target) => If { condition: Ge, operands: IntAndZero, target },
    157 Ifgt "ifgt" Branch(target) => If { condition: Gt, operands: IntAndZero, target },
    158 Ifle "ifle" Branch(target) => If { condition: Le, operands: IntAndZero, target },
    159 IfIcmpeq "if_icmpeq" Branch(target) => If { condition: Eq, operands: Ints, target },
    160 IfIcmpne "if_icmpne" Branch(target) => If { condition: Ne, operands: Ints, target },
    161 IfIcmplt "if_icmplt" Branch(target) => If { condition: Lt, operands: Ints, target },
    162 IfIcmpge "if_icmpge" Branch(target) => If { condition: Ge, operands: Ints, target },
    163 IfIcmpgt "if_icmpgt" Branch(target) => If { condition: Gt, operands: Ints, target },
    164 IfIcmple "if_icmple" Branch(target) => If { condition: Le, operands: Ints, target },
    165 IfAcmpeq "if_acmpeq" Branch(target) => If { condition: Eq, operands: References, target },
    166 IfAcmpne "if_acmpne" Branch(target) => If { condition: Ne, operands: References, target },
    167 Goto "goto" Branch(target) => Goto(target),
    168 Jsr "jsr" Branch(target) => Jsr(target),
    169 Ret "ret" Local(local) => Ret(local),
    170 Tableswitch "tableswitch" Table(switch) => Switch(switch),
    171 Lookupswitch "lookupswitch" Lookup(switch) => Switch(switch),
    172 Ireturn "ireturn" => Return(Some(Kind::Int)),
    173 Lreturn "lreturn" => Return(Some(Kind::Long)),
    174 Freturn "freturn" => Return(Some(Kind::Float)),
    175 Dreturn "dreturn" => Return(Some(Kind::Double)),
    176 Areturn "areturn" => Return(Some(Kind::Reference)),
    177 Return "return" => Return(None),
    178 Getstatic "getstatic" Field(index) => GetStatic(index),
    179 Putstatic "putstatic" Field(index) => PutStatic(index),
    180 Getfield "getfield" Field(index) => GetField(index),
    181 Putfield "putfield" Field(index) => PutField(index),
    182 Invokevirtual "invokevirtual" Method(index) => Invoke { kind: InvokeKind::Virtual, index },
    183 Invokespecial "invokespecial" Method(index) => Invoke { kind: InvokeKind::Special, index },
    184 Invokestatic "invokestatic" Method(index) => Invoke { kind: InvokeKind::Static, index },
    185 Invokeinterface "invokeinterface" InterfaceMethod(index) => Invoke { kind: InvokeKind::Interface, index },
    186 Invokedynamic "invokedynamic" CallSite(index) => InvokeDynamic(index),
    187 New "new" Class(index) => New(index),
    188 Newarray "newarray" Primitive(element) => NewArray(element),
    189 Anewarray "anewarray" Class(index) => NewReferenceArray(index),
    190 Arraylength "arraylength" => ArrayLength,
    191 Athrow "athrow" => Throw,
    192 Checkcast "checkcast" Class(index) => CheckCast(index),
    193 Instanceof "instanceof" Class(index) => InstanceOf(index),
    194 Monitorenter "monitorenter" => MonitorEnter,
    195 Monitorexit "monitorexit" => MonitorExit,
    197 Multianewarray "multianewarray" ClassAndDimensions(index, dimensions) => NewMultiArray { index, dimensions },
    198 Ifnull "ifnull" Branch(target) => If { condition: Eq, operands: ReferenceAndNull, target },
    199 Ifnonnull "ifnonnull" Branch(target) => If { condition: Ne, operands: ReferenceAndNull, target },
    200 GotoW "goto_w" WideBranch(target) => Goto(target),
    201 JsrW "jsr_w" WideBranch(target) => Jsr(target),
}
