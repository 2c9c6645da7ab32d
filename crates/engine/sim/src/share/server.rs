//! The exporter's thread, which reads the table of exports. It sleeps in `poll` unless an importer comes or goes.

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use parking_lot::Mutex;

use super::exports::{ExportTable, SharedExtent, Token};
use super::wire;
use crate::host::descriptor::Descriptor;
use crate::host::{socket, threads};

struct Importer {
    /// Before the connection, so that it is dropped before the importer sees the connection close.
    imported: Option<SharedExtent>,
    pid: i32,
    connection: Descriptor<UnixStream>,
}

/// Starts listening, and returns the socket and the number in its name.
pub fn start(table: &'static Mutex<ExportTable>) -> io::Result<(Arc<Descriptor<UnixListener>>, u32)> {
    let (exporter, listener) = loop {
        let exporter = wire::random()?;
        match UnixListener::bind_addr(&wire::address(exporter)?) {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => {}
            bound => break (exporter, Arc::new(Descriptor::new(bound?)?)),
        }
    };
    listener.get()?.set_nonblocking(true)?;
    let (stop_sender, stop_receiver) = UnixStream::pair()?;
    let stop_sender = Descriptor::new(stop_sender)?;
    let stop_receiver = Descriptor::new(stop_receiver)?;
    let served = listener.clone();
    threads::spawn(
        "npushim-share",
        move || _ = stop_sender.get().and_then(|sender| sender.shutdown(Shutdown::Both)),
        move || serve(table, &served, &stop_receiver),
    )?;
    Ok((listener, exporter))
}

fn serve(table: &Mutex<ExportTable>, listener: &Descriptor<UnixListener>, stop_receiver: &Descriptor<UnixStream>) {
    let mut importers = Vec::new();
    while !threads::exiting() && serve_once(table, listener, stop_receiver, &mut importers).is_ok() {}
    // Importers outlive us, and dropping an extent here could be its last use, which would zero their bytes.
    let table = &mut *table.lock();
    table.in_use_for_ever.extend(importers.into_iter().filter_map(|importer| importer.imported));
    table.listener.take_if(|(current, _)| std::ptr::eq(&**current, listener));
}

/// Fails if the program has closed one of the sockets.
fn serve_once(
    table: &Mutex<ExportTable>,
    listener: &Descriptor<UnixListener>,
    stop_receiver: &Descriptor<UnixStream>,
    importers: &mut Vec<Importer>,
) -> io::Result<()> {
    let connections = importers.iter().map(|importer| importer.connection.get().map(AsFd::as_fd));
    let watched = connections.chain([listener.get().map(AsFd::as_fd), stop_receiver.get().map(AsFd::as_fd)]);
    let mut watched = watched.map(|fd| Ok(PollFd::new(fd?, PollFlags::POLLIN))).collect::<io::Result<Vec<_>>>()?;
    _ = poll(&mut watched, PollTimeout::NONE);
    let readable: Vec<_> = watched.iter().map(|fd| fd.any() == Some(true)).collect();

    let mut readable = readable.into_iter();
    importers.retain_mut(|importer| readable.next() != Some(true) || answer_request(table, importer));
    match listener.get()?.accept() {
        Ok((connection, _)) => {
            if let (Some(pid), Ok(())) = (socket::peer(&connection), connection.set_nonblocking(true))
                && let Ok(connection) = Descriptor::new(connection)
            {
                importers.push(Importer { imported: None, pid, connection });
            }
        }
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
        // Out of descriptors, most likely. The listener stays readable, so do not spin.
        Err(_) => std::thread::sleep(Duration::from_millis(50)),
    }
    Ok(())
}

/// Answers a request, and says whether the importer stays.
fn answer_request(table: &Mutex<ExportTable>, importer: &mut Importer) -> bool {
    let Ok(mut connection) = importer.connection.get() else { return true };
    let mut token = [0; 8];
    if importer.imported.is_some() || connection.read_exact(&mut token).is_err() {
        return false;
    }
    let outcome = table.lock().get(Token(u64::from_ne_bytes(token)), importer.pid);
    let answered = wire::answer(connection, &outcome).is_ok();
    importer.imported = outcome.ok();
    answered && importer.imported.is_some()
}
