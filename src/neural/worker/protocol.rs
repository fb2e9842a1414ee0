//! What passes between a worker and its parent.
//!
//! The worker first writes a line of text that names its build. From then on each message is its length, as a
//! little-endian u64, and that many bytes of postcard. A request gets one reply: the `Result` of its function.

use std::{
    borrow::Cow,
    io::{self, BufRead, Read, Write},
};

use ndarray::{Array2, CowArray, Ix2};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Error, Result,
    method::Device,
    neural::{
        arrays::{ElmEncoder, TrainingSet},
        parameters::{Architecture, Schedule},
    },
};

/// The argument that makes the program a worker.
pub(crate) const SUBCOMMAND: &str = "network-worker";

/// Postcard does not describe its own layout, so both ends must come from the same sources.
pub(super) const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("EVENKEEL_SOURCE_HASH"));

/// Every build must keep this, to be able to refuse the others.
const GREETING: &str = "evenkeel network worker ";

/// A call of one of the back end's functions.
#[derive(Serialize, Deserialize)]
pub(crate) enum WorkerRequest<'a> {
    Libtorch,
    GpuCount,
    TrainStack {
        architecture: Architecture,
        schedule: Schedule,
        stack: Vec<Cow<'a, TrainingSet>>,
        device: Device,
    },
    SolveElm {
        encoder: Cow<'a, ElmEncoder>,
        rows: CowArray<'a, f64, Ix2>,
        c: f64,
        device: Device,
    },
    DecodeElm {
        encoder: Cow<'a, ElmEncoder>,
        beta: Cow<'a, Array2<f64>>,
        rows: CowArray<'a, f64, Ix2>,
        noise: CowArray<'a, f64, Ix2>,
        noise_decoder: Cow<'a, Array2<f64>>,
    },
}

impl WorkerRequest<'_> {
    /// The device whose workers serve it.
    pub(super) fn device(&self) -> Device {
        match self {
            Self::Libtorch | Self::DecodeElm { .. } => Device::Cpu,
            Self::GpuCount => Device::Cuda(0),
            Self::TrainStack { device, .. } | Self::SolveElm { device, .. } => *device,
        }
    }
}

pub(super) fn write_greeting(output: &mut impl Write) -> io::Result<()> {
    writeln!(output, "{GREETING}{BUILD}")
}

/// The worker's build. Skips whatever its libraries printed while they loaded.
pub(super) fn read_greeting(input: &mut impl BufRead) -> io::Result<String> {
    for line in input.split(b'\n') {
        if let Some((_, build)) = String::from_utf8_lossy(&line?).split_once(GREETING) {
            return Ok(build.to_owned());
        }
    }
    Err(io::ErrorKind::UnexpectedEof.into())
}

pub(super) fn encode(message: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(message).map_err(|cause| Error::failed(format!("cannot encode a worker's message: {cause}")))
}

pub(super) fn decode<T: DeserializeOwned>(bytes: Vec<u8>) -> Result<T> {
    postcard::from_bytes(&bytes).map_err(|cause| Error::failed(format!("cannot decode a worker's message: {cause}")))
}

pub(super) fn write_message(output: &mut impl Write, bytes: Vec<u8>) -> io::Result<()> {
    output.write_all(&(bytes.len() as u64).to_le_bytes())?;
    output.write_all(&bytes)
}

pub(super) fn read_message(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut header = [0; 8];
    input.read_exact(&mut header)?;
    let length = u64::from_le_bytes(header);
    let mut bytes = Vec::new();
    if input.take(length).read_to_end(&mut bytes)? as u64 != length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(bytes)
}
