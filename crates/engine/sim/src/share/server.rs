//! The exporter's thread, which reads the table of exports. It sleeps in `poll` unless an importer comes or goes.

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use parking_lot::Mutex;

use super::exports::{ExportTable, SharedExtent, Token};
use super::wire;
use crate::host::fork::ClosedInChild;
use crate::host::{socket, threads};

struct Importer {
    /// Before the connection, so that it is dropped before the importer sees the connection close.
    imported: Option<SharedExtent>,
    pid: i32,
    connection: ClosedInChild<UnixStream>,
}

/// Starts listening, and returns the number in the socket's name.
pub fn start(table: &'static Mutex<ExportTable>) -> io::Result<u32> {
    let (exporter, listener) = loop {
        let exporter = wire::random()?;
        match UnixListener::bind_addr(&wire::address(exporter)?) {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => {}
            bound => break (exporter, ClosedInChild::new(bound?)),
        }
    };
    listener.set_nonblocking(true)?;
    let (stop_sender, stop_receiver) = UnixStream::pair()?;
    threads::spawn(
        "npushim-share",
        move || _ = stop_sender.shutdown(Shutdown::Both),
        move || serve(table, &listener, &stop_receiver),
    )?;
    Ok(exporter)
}

fn serve(table: &Mutex<ExportTable>, listener: &UnixListener, stop_receiver: &UnixStream) {
    let mut importers = Vec::<Importer>::new();
    while !threads::exiting() {
        let watched = importers
            .iter()
            .map(|importer| importer.connection.as_fd())
            .chain([listener.as_fd(), stop_receiver.as_fd()]);
        let mut watched: Vec<_> = watched.map(|fd| PollFd::new(fd, PollFlags::POLLIN)).collect();
        _ = poll(&mut watched, PollTimeout::NONE);
        let readable: Vec<_> = watched.iter().map(|fd| fd.any() == Some(true)).collect();

        let mut readable = readable.into_iter();
        importers.retain_mut(|importer| readable.next() != Some(true) || answer_request(table, importer));
        match listener.accept() {
            Ok((connection, _)) => {
                if let (Some(pid), Ok(())) = (socket::peer(&connection), connection.set_nonblocking(true)) {
                    importers.push(Importer { imported: None, pid, connection: ClosedInChild::new(connection) });
                }
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            // Out of descriptors, most likely. The listener stays readable, so do not spin.
            Err(_) => std::thread::sleep(Duration::from_millis(50)),
        }
    }
    // Importers outlive us, and dropping an extent here could be its last use, which would zero their bytes.
    table.lock().in_use_at_exit.extend(importers.into_iter().filter_map(|importer| importer.imported));
}

/// Answers a request, and says whether the importer stays.
fn answer_request(table: &Mutex<ExportTable>, importer: &mut Importer) -> bool {
    let mut token = [0; 8];
    if importer.imported.is_some() || (&*importer.connection).read_exact(&mut token).is_err() {
        return false;
    }
    let outcome = table.lock().get(Token(u64::from_ne_bytes(token)), importer.pid);
    let answered = wire::answer(&importer.connection, &outcome).is_ok();
    importer.imported = outcome.ok();
    answered && importer.imported.is_some()
}
