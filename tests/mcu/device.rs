//! The host's end of a firmware: it sends a request, takes the reply, and notes what that cost.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use crate::{
    image::Image,
    qemu::{Call, Qemu},
};

const RAM_START: usize = 0x2000_0000;
const STACK_POINTER: usize = 13;
const PAINT: u8 = 0xa5;

/// The files of a firmware: the link to the host, and the only one that it opens.
const LINK: usize = 0;
const ENTROPY: usize = 3;

/// What a request left behind.
pub struct Outcome {
    output: Vec<u8>,
    pub instructions: u64,
    /// From the deepest byte that lost its paint to the end of RAM.
    pub stack: Vec<u8>,
    pub statics: Vec<u8>,
    pub registers: Vec<u8>,
}

/// The frames of a reply in a row, and its status.
pub type Reply = (Vec<u8>, u8);

fn parse(mut rest: &[u8]) -> Result<Reply> {
    let mut joined = Vec::new();
    loop {
        let (&len, after) = rest.split_first_chunk().context("a reply with no end")?;
        match (u16::from_le_bytes(len), after) {
            (0, &[status]) => return Ok((joined, status)),
            (len, _) => {
                let split = after.split_at_checked(len.into());
                let (frame, after) = split.context("a frame with no end")?;
                joined.extend(frame);
                rest = after;
            }
        }
    }
}

impl Outcome {
    pub fn reply(&self) -> Result<Reply> {
        parse(&self.output)
    }
}

#[derive(Default)]
pub struct Request<'a> {
    pub bytes: &'a [u8],
    /// All that the firmware must draw from its random generator.
    pub entropy: &'a [u8],
    /// The link takes the first write of more bytes than this, but says that it failed.
    pub fails_above: Option<usize>,
}

pub struct Device {
    qemu: Qemu,
    waiting: Call,
    /// The addresses that the stack may take.
    stack: Range<usize>,
}

impl Device {
    /// Runs `image` until it waits for a request.
    pub fn boot(image: &Image) -> Result<Self> {
        let mut qemu = Qemu::new(&image.path, image.board_ram)?;
        let mut device = Self {
            waiting: qemu.start()?,
            qemu,
            stack: RAM_START + image.statics..RAM_START + image.board_ram,
        };
        device.serve(Request::default())?;
        Ok(device)
    }

    /// A request whose cost is of no interest.
    pub fn ask(&mut self, request: Request) -> Result<Reply> {
        parse(&self.serve(request)?)
    }

    /// Paints the free stack, and runs until the firmware waits for the next request.
    pub fn measure(&mut self, request: Request) -> Result<Outcome> {
        let in_use = u32::from_le_bytes(self.qemu.registers()?[STACK_POINTER]) as usize;
        let Range { start, end } = self.stack;
        self.qemu.write(start, &vec![PAINT; in_use - start])?;

        let before = self.qemu.instructions()?;
        let output = self.serve(request)?;
        let instructions = self.qemu.instructions()? - before;

        let mut stack = self.qemu.read(start, end - start)?;
        let painted = stack.iter().take_while(|&&byte| byte == PAINT).count();
        ensure!(painted >= 256, "the stack reached the statics");
        Ok(Outcome {
            output,
            instructions,
            stack: stack.split_off(painted / 4 * 4),
            statics: self.qemu.read(RAM_START, start - RAM_START)?,
            registers: self.qemu.registers()?.concat(),
        })
    }

    fn serve(&mut self, mut request: Request) -> Result<Vec<u8>> {
        let mut output = Vec::new();
        loop {
            let result = match self.waiting {
                Call::Open => Some(ENTROPY),
                Call::Read { file: LINK, .. } if request.bytes.is_empty() => break,
                Call::Read { file, at, len } => {
                    let source = match file {
                        LINK => &mut request.bytes,
                        ENTROPY => &mut request.entropy,
                        _ => bail!("the firmware read file {file}"),
                    };
                    let bytes = source.split_off(..len);
                    let bytes = bytes.context("the firmware read more than there is")?;
                    self.qemu.write(at, bytes)?;
                    Some(len)
                }
                Call::Write { at, len } => {
                    output.extend(self.qemu.read(at, len)?);
                    let failure = request.fails_above.take_if(|most| len > *most);
                    failure.is_none().then_some(len)
                }
            };
            self.waiting = self.qemu.answer(result)?;
        }
        ensure!(request.entropy.is_empty(), "the firmware drew too little");
        Ok(output)
    }
}
