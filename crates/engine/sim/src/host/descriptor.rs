//! Keeps our file descriptors apart from the program's, which share their table.
//!
//! A program may start with stdout closed and still print, or close every descriptor and then open files of its own.
//! So ours move away from the numbers that `open` hands out, and are used and closed only while they are still ours.

use std::io;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::sync::Once;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};

use nix::fcntl::{FcntlArg, fcntl};
use nix::sys::resource::{Resource, getrlimit};

/// The lowest number that ours get, where `ulimit -n` allows.
const FIRST: u64 = 256;

/// For each number, the inode of the socket that a forked child must close, or 0. A child could take no lock.
static SOCKETS: [AtomicU64; 1 << 16] = [const { AtomicU64::new(0) }; 1 << 16];
/// How much of [`SOCKETS`] was ever used.
static SOCKETS_END: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy, PartialEq, Eq)]
struct Identity {
    device: u64,
    inode: u64,
    is_socket: bool,
}

impl Identity {
    fn of(number: RawFd) -> Option<Self> {
        let mut status = MaybeUninit::<libc::stat>::uninit();
        // SAFETY: `fstat` takes any number, and fills `status` when it succeeds.
        let status = unsafe { (libc::fstat(number, status.as_mut_ptr()) == 0).then(|| status.assume_init()) }?;
        let is_socket = status.st_mode & libc::S_IFMT == libc::S_IFSOCK;
        Some(Self { device: status.st_dev, inode: status.st_ino, is_socket })
    }
}

/// A file or socket that we keep open beyond one call.
///
/// A forked child does not keep a socket, since its copy would hide this process's death from the other end.
pub struct Descriptor<T: AsFd> {
    open: ManuallyDrop<T>,
    identity: Identity,
}

impl<T: AsFd + From<OwnedFd>> Descriptor<T> {
    /// Takes over what was just opened. It closes the old number, which drops the `fcntl` locks on the file.
    pub fn new(opened: T) -> io::Result<Self> {
        let first = (getrlimit(Resource::RLIMIT_NOFILE)?.0 / 2).clamp(3, FIRST) as RawFd;
        let copy_from = |lowest| {
            // SAFETY: the kernel made this descriptor for us.
            fcntl(&opened, FcntlArg::F_DUPFD_CLOEXEC(lowest)).map(|copy| T::from(unsafe { OwnedFd::from_raw_fd(copy) }))
        };
        let open = match copy_from(first) {
            Ok(copy) => copy,
            Err(_) if opened.as_fd().as_raw_fd() > libc::STDERR_FILENO => opened,
            Err(_) => copy_from(libc::STDERR_FILENO + 1)?,
        };
        let number = open.as_fd().as_raw_fd();
        let identity = Identity::of(number).ok_or_else(closed)?;
        if identity.is_socket {
            close_in_children(number as usize, identity.inode);
        }
        Ok(Self { open: ManuallyDrop::new(open), identity })
    }
}

impl<T: AsFd> Descriptor<T> {
    /// The file or socket, unless the program has closed it. It costs a system call. Ask again after any wait.
    pub fn get(&self) -> io::Result<&T> {
        if self.is_open() { Ok(&self.open) } else { Err(closed()) }
    }

    pub fn is_open(&self) -> bool {
        Identity::of(self.open.as_fd().as_raw_fd()) == Some(self.identity)
    }
}

impl<T: AsFd> Drop for Descriptor<T> {
    fn drop(&mut self) {
        if let Some(inode) = SOCKETS.get(self.open.as_fd().as_raw_fd() as usize) {
            _ = inode.compare_exchange(self.identity.inode, 0, SeqCst, SeqCst);
        }
        if self.is_open() {
            // SAFETY: it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.open) };
        }
    }
}

fn closed() -> io::Error {
    io::Error::other("the program has closed a descriptor of npushim's; close descriptors before the first call")
}

fn close_in_children(number: usize, inode: u64) {
    static WATCHING: Once = Once::new();
    // SAFETY: the handler is async-signal-safe, and this library is never unloaded.
    WATCHING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(close_sockets)) });
    if let Some(entry) = SOCKETS.get(number) {
        entry.store(inode, SeqCst);
        SOCKETS_END.fetch_max(number + 1, SeqCst);
    }
}

extern "C" fn close_sockets() {
    for (number, entry) in (0..).zip(&SOCKETS[..SOCKETS_END.swap(0, SeqCst)]) {
        let inode = entry.swap(0, SeqCst);
        if inode != 0 && Identity::of(number).is_some_and(|now| now.is_socket && now.inode == inode) {
            // SAFETY: the socket is ours, and its owner will find it closed.
            unsafe { libc::close(number) };
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;

    use super::*;

    #[test]
    fn a_number_that_the_program_took_is_neither_used_nor_closed() {
        let ours = Descriptor::new(File::open("/dev/null").unwrap()).unwrap();
        let number = ours.get().unwrap().as_raw_fd();
        let theirs = File::open("/dev/zero").unwrap();
        // SAFETY: the number is this test's.
        assert_eq!(unsafe { libc::dup2(theirs.as_raw_fd(), number) }, number);
        assert!(ours.get().is_err());
        drop(ours);
        assert!(Identity::of(number) == Identity::of(theirs.as_raw_fd()));
    }
}
