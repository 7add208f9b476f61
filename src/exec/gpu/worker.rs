//! The child process, which holds the driver and answers requests.

use std::collections::HashMap;
use std::io::{self, BufRead, Write};

use super::driver::{self, Compiler, Context, Module};
use super::protocol::{self, Blobs, Reply, Request};
use super::{Device, Error};

/// Answers requests until they end.
pub(crate) fn serve(mut requests: impl BufRead, mut replies: impl Write) -> io::Result<()> {
    let mut open = None;
    loop {
        let (request, blobs) = match protocol::read(&mut requests) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(()),
            message => message?,
        };
        let (reply, blobs) = match answer(&mut open, request, blobs) {
            Ok((reply, blobs)) => (Ok(reply), blobs),
            Err(error) => (Err(error), Vec::new()),
        };
        protocol::write(&mut replies, &reply, &blobs)?;
    }
}

struct OpenDevice {
    device: Device,
    context: Context,
    modules: HashMap<u64, Module>,
}

fn answer(
    open: &mut Option<OpenDevice>,
    request: Request,
    mut blobs: Blobs,
) -> Result<(Reply, Blobs), Error> {
    let out_of_order = || Error::Unavailable("the GPU worker got a request out of order".into());
    let reply = match (request, open.as_mut()) {
        (Request::Devices(vendor), _) => Reply::Devices(driver::devices(vendor)?),
        (Request::Open(device), _) => {
            let context = Context::open(&device)?;
            *open = Some(OpenDevice {
                device,
                context,
                modules: HashMap::new(),
            });
            Reply::Done
        }
        (_, None) => return Err(out_of_order()),
        (Request::Compile { options }, Some(OpenDevice { device, .. })) => {
            let source = blobs.pop().ok_or_else(out_of_order)?;
            let code =
                Compiler::load(device.vendor)?.compile(source, &device.architecture, options)?;
            return Ok((Reply::Done, vec![code]));
        }
        (Request::Load { module }, Some(open)) => {
            let image = blobs.pop().ok_or_else(out_of_order)?;
            open.modules.insert(module, open.context.load(image)?);
            Reply::Done
        }
        (Request::Unload { module }, Some(open)) => {
            open.modules.remove(&module);
            Reply::Done
        }
        (Request::LookUp { module, kernels }, Some(open)) => {
            let module = open.modules.get(&module).ok_or_else(out_of_order)?;
            let mut missing = Vec::new();
            for name in kernels {
                match module
                    .function(&name)
                    .map_err(|error| error.blame(Error::Refused))
                {
                    Ok(_) => {}
                    Err(error @ Error::Refused(_)) => missing.push((name, error)),
                    Err(error) => return Err(error),
                }
            }
            Reply::Missing(missing)
        }
        (Request::Run { module, job }, Some(open)) => {
            let module = open.modules.get(&module).ok_or_else(out_of_order)?;
            let (time, buffers) = job.run(&open.context, module, blobs)?;
            return Ok((Reply::Ran(time), buffers));
        }
    };
    Ok((reply, Vec::new()))
}
