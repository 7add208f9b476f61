//! A solution: one kernel, its launch parameters, and the problems that it serves.

use std::ops::Range;
use std::sync::Arc;

use super::Hardware;
use super::tree::describe_problem;
use crate::formats::msgpack::{Error, Kind, Reader};

/// What it takes to find and load a solution's kernels. The rest is in its `raw` map.
#[derive(Clone, Debug, Default)]
pub(crate) struct Solution {
    pub(crate) index: i64,
    /// The symbol to launch: `kernelName` in TensileLite, `name` in classic Tensile.
    pub(crate) kernel: Box<str>,
    /// Whether TensileLite wrote it.
    pub(crate) is_lite: bool,
    /// Whether it has the shape of late 2024, when no Mapping file was written yet.
    pub(crate) predates_mapping: bool,
    /// Whether its kernel is compiled from HIP and not assembled.
    pub(crate) is_source: bool,
    /// Its number in the logic file that it came from.
    pub(crate) logic_index: Option<i64>,
    pub(crate) hardware: Arc<Hardware>,
    pub(crate) problem: Arc<ProblemType>,
    /// Threads in a workgroup.
    pub(crate) workgroup_size: u64,
    /// How many workgroups share one sum. At -1, the host chooses at run time.
    pub(crate) global_split: i32,
    /// The most partial sums that one conversion kernel is unrolled for.
    pub(crate) global_split_unroll: u32,
    /// `globalAccumulation`: 0 none, 1 one buffer, 2 several, 3 and 4 fused or stream-K.
    pub(crate) accumulation: u8,
    pub(crate) is_stream_k: bool,
    pub(crate) is_stream_k_atomic: bool,
    /// Where its MessagePack map lies in the catalog's bytes.
    pub(crate) raw: Range<usize>,
}

/// The fields of `problemType` that name a problem and its helper kernels.
#[derive(Debug, Default)]
pub(crate) struct ProblemType {
    pub(crate) operation: String,
    /// The types of A, B, C and D.
    pub(crate) types: [String; 4],
    pub(crate) e_type: String,
    pub(crate) compute_type: String,
    pub(crate) uses_pointer_arrays: bool,
    pub(crate) is_grouped: bool,
    pub(crate) is_gradient: bool,
    pub(crate) writes_e: bool,
    /// 0 none, 1 along M, 2 along N, 3 either.
    pub(crate) bias: u8,
    pub(crate) bias_types: Vec<String>,
    /// The tensors that a bias gradient may sum, 0 to 4 for A to E.
    pub(crate) bias_sources: Vec<u8>,
    /// As `bias`.
    pub(crate) alpha_vector: u8,
    /// Empty, `Scalar` or `Vector`.
    pub(crate) scale_ab: String,
    pub(crate) scales_cd: bool,
    pub(crate) activation: String,
    pub(crate) activation_type: String,
    pub(crate) activation_is_unguarded: bool,
}

impl ProblemType {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let mut problem = Self::default();
        for _ in 0..reader.map()? {
            match reader.key()? {
                b"operationIdentifier" => problem.operation = text(reader)?,
                [tensor @ b'a'..=b'd', b'T', b'y', b'p', b'e'] => {
                    problem.types[usize::from(tensor - b'a')] = text(reader)?
                }
                b"eType" => problem.e_type = text(reader)?,
                b"computeType" => problem.compute_type = text(reader)?,
                b"stridedBatched" => problem.uses_pointer_arrays = level(reader)? == 0,
                b"groupedGemm" => problem.is_grouped = level(reader)? != 0,
                b"useGradient" => problem.is_gradient = level(reader)? != 0,
                b"useE" => problem.writes_e = level(reader)? != 0,
                b"useBias" => problem.bias = level(reader)?,
                b"biasDataTypeWhiteList" => problem.bias_types = short_list(reader, text)?,
                b"biasSrcWhiteList" => problem.bias_sources = short_list(reader, level)?,
                b"useScaleAlphaVec" => problem.alpha_vector = level(reader)?,
                // It was a boolean before there were vector scales.
                b"useScaleAB" if reader.peek()? == Kind::Boolean => {
                    problem.scale_ab = if reader.boolean()? { "Scalar" } else { "" }.into();
                }
                b"useScaleAB" => problem.scale_ab = text(reader)?,
                b"useScaleCD" => problem.scales_cd = level(reader)? != 0,
                b"activationType" => problem.activation = text(reader)?,
                b"activationComputeDataType" => problem.activation_type = text(reader)?,
                b"activationNoGuard" => problem.activation_is_unguarded = level(reader)? != 0,
                _ => reader.skip()?,
            }
        }
        Ok(problem)
    }

    /// Its data types and operation, in words.
    pub(crate) fn describe(&self) -> String {
        describe_problem(&self.operation, &self.types.each_ref().map(String::as_str))
    }
}

fn text(reader: &mut Reader<'_>) -> Result<String, Error> {
    reader.string().map(String::from)
}

/// A list of data types or tensors. Each item adds helper names, so their number is bounded.
fn short_list<'a, T>(
    reader: &mut Reader<'a>,
    item: fn(&mut Reader<'a>) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    const MAX_ITEMS: usize = 256;
    if { *reader }.array()? > MAX_ITEMS {
        return Err(reader.invalid("more types or sources of bias than the limit of 256"));
    }
    reader.list(item)
}

/// A small number. Releases differ in which of these they write as booleans.
fn level(reader: &mut Reader<'_>) -> Result<u8, Error> {
    match reader.peek()? {
        Kind::Boolean => reader.boolean().map(u8::from),
        _ => reader.integer(),
    }
}

/// Reads the solutions of one catalog, which share the parts that they repeat.
#[derive(Default)]
pub(super) struct SolutionReader<'a> {
    /// Shares its parts with the solutions that lack them.
    blank: Solution,
    hardware: Repeated<'a, Hardware>,
    problem: Repeated<'a, ProblemType>,
}

impl<'a> SolutionReader<'a> {
    pub(super) fn read(&mut self, reader: &mut Reader<'a>) -> Result<Solution, Error> {
        let incomplete = reader.invalid("a solution without `index` or `name`");
        let start = reader.position();
        let (mut index, mut name, mut kernel_name) = (None, None, None);
        let (mut has_argument_support, mut has_task_predicate) = (false, false);
        let mut solution = Solution {
            global_split: 1,
            ..self.blank.clone()
        };
        for _ in 0..reader.map()? {
            match reader.key()? {
                b"index" => index = Some(reader.integer()?),
                b"name" => name = Some(reader.string()?),
                b"kernelName" => kernel_name = Some(reader.string()?),
                b"libraryLogicIndex" if reader.peek()? == Kind::Integer => {
                    solution.logic_index = Some(reader.integer()?)
                }
                b"hardwarePredicate" => {
                    solution.hardware = self
                        .hardware
                        .read(reader, |reader| Hardware::read(reader, 0))?
                }
                b"problemType" => {
                    solution.problem = self.problem.read(reader, ProblemType::read)?
                }
                b"sizeMapping" => solution.read_size_mapping(reader)?,
                key => {
                    has_argument_support |= key == b"internalArgsSupport";
                    has_task_predicate |= key == b"taskPredicate";
                    reader.skip()?;
                }
            }
        }
        solution.index = index.ok_or(incomplete)?;
        solution.kernel = kernel_name.or(name).ok_or(incomplete)?.into();
        solution.is_lite = kernel_name.is_some();
        solution.predates_mapping = has_argument_support && !has_task_predicate;
        solution.raw = start..reader.position();
        Ok(solution)
    }
}

impl Solution {
    fn read_size_mapping(&mut self, reader: &mut Reader<'_>) -> Result<(), Error> {
        for _ in 0..reader.map()? {
            match reader.key()? {
                b"workGroup" => {
                    self.workgroup_size = 1;
                    for _ in 0..reader.array()? {
                        self.workgroup_size = self.workgroup_size.saturating_mul(reader.integer()?);
                    }
                }
                b"globalSplitU" => self.global_split = reader.integer()?,
                b"globalSplitUPGR" => self.global_split_unroll = reader.integer()?,
                b"globalAccumulation" => self.accumulation = level(reader)?,
                b"sourceKernel" => self.is_source = level(reader)? != 0,
                b"streamK" => self.is_stream_k = level(reader)? != 0,
                b"streamKAtomic" => self.is_stream_k_atomic = level(reader)? != 0,
                _ => reader.skip()?,
            }
        }
        Ok(())
    }
}

/// The latest value of a field, with the bytes that it was read from.
#[derive(Default)]
struct Repeated<'a, T> {
    bytes: &'a [u8],
    value: Arc<T>,
}

impl<'a, T> Repeated<'a, T> {
    fn read(
        &mut self,
        reader: &mut Reader<'a>,
        parse: impl FnOnce(&mut Reader<'a>) -> Result<T, Error>,
    ) -> Result<Arc<T>, Error> {
        if !reader.skip_repeat(self.bytes) {
            self.value = Arc::new(parse(&mut { *reader })?);
            self.bytes = reader.raw()?;
        }
        Ok(Arc::clone(&self.value))
    }
}
