//! The table of open files, and the system calls that use it.

use super::Reply;
use super::errno::Errno;
use super::paths::Status;
use crate::Streams;
use crate::memory::Memory;
use std::cell::Cell;
use std::fs::{File, OpenOptions};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::rc::Rc;

/// Few enough that one guest cannot use up the host's.
pub(super) const MAX_DESCRIPTORS: usize = 256;
/// Data passes through a host buffer of at most this size.
const CHUNK: u64 = 1 << 16;
const MAX_VECTORS: u64 = 1024;

const ACCESS_MODE: u64 = 3;
const READ_ONLY: u64 = 0;
const WRITE_ONLY: u64 = 1;
const CREATE: u64 = 0o100;
const EXCLUSIVE: u64 = 0o200;
const TRUNCATE: u64 = 0o1000;
const APPEND: u64 = 0o2000;
const DIRECTORY: u64 = 0o200_000;
const UNLOCKED: u16 = 2;
const TCGETS: u64 = 0x5401;

enum Target {
    /// Standard input, output or error, by its usual number.
    Stream(usize),
    File(File),
}

/// What duplicated descriptors share.
pub(super) struct OpenFile {
    target: Target,
    flags: Cell<u64>,
}

impl OpenFile {
    pub fn file(&self) -> Result<&File, Errno> {
        match &self.target {
            Target::File(file) => Ok(file),
            Target::Stream(_) => Err(Errno::NotSeekable),
        }
    }
}

pub(super) struct Descriptors<'a> {
    table: Vec<Option<Rc<OpenFile>>>,
    streams: Streams<'a>,
    terminals: [bool; 3],
}

impl<'a> Descriptors<'a> {
    pub fn new(streams: Streams<'a>, terminals: [bool; 3]) -> Descriptors<'a> {
        let mut table = vec![None; MAX_DESCRIPTORS];
        for (number, flags) in [READ_ONLY, WRITE_ONLY, WRITE_ONLY].into_iter().enumerate() {
            table[number] = Some(Rc::new(OpenFile { target: Target::Stream(number), flags: flags.into() }));
        }
        Descriptors { table, streams, terminals }
    }

    fn slot(&mut self, descriptor: u64) -> Result<&mut Option<Rc<OpenFile>>, Errno> {
        self.table.get_mut(descriptor as u32 as usize).ok_or(Errno::BadDescriptor)
    }

    pub fn get(&mut self, descriptor: u64) -> Result<Rc<OpenFile>, Errno> {
        self.slot(descriptor)?.clone().ok_or(Errno::BadDescriptor)
    }

    fn get_unless(&mut self, descriptor: u64, wrong_mode: u64) -> Result<Rc<OpenFile>, Errno> {
        Some(self.get(descriptor)?)
            .filter(|open| open.flags.get() & ACCESS_MODE != wrong_mode)
            .ok_or(Errno::BadDescriptor)
    }

    /// Gives `open` the first free descriptor from `least` on.
    fn insert(&mut self, open: Rc<OpenFile>, least: usize) -> Reply {
        let free =
            (least..MAX_DESCRIPTORS).find(|&index| self.table[index].is_none()).ok_or(Errno::TooManyFiles)?;
        self.table[free] = Some(open);
        Ok(free as u64)
    }

    pub fn open(&mut self, path: &Path, flags: u64, mode: u64) -> Reply {
        if let Some(number) =
            ["/dev/stdin", "/dev/stdout", "/dev/stderr"].iter().position(|name| path == Path::new(name))
        {
            return self.dup(number as u64);
        }
        // There `self` would be the host, whose memory is not the guest's to touch.
        if path.canonicalize().is_ok_and(|real| real.starts_with("/proc")) {
            return Err(Errno::Access);
        }
        // This also refuses `O_TMPFILE`, so that the C library falls back on a named file.
        if flags & DIRECTORY != 0 {
            return Err(if path.metadata()?.is_dir() { Errno::IsDirectory } else { Errno::NotDirectory });
        }
        let file = open_options(flags, mode).open(path)?;
        let flags = (flags & (ACCESS_MODE | APPEND)).into();
        self.insert(Rc::new(OpenFile { target: Target::File(file), flags }), 0)
    }

    pub fn close(&mut self, descriptor: u64) -> Reply {
        self.slot(descriptor)?.take().map(|_| 0).ok_or(Errno::BadDescriptor)
    }

    pub fn dup(&mut self, descriptor: u64) -> Reply {
        let open = self.get(descriptor)?;
        self.insert(open, 0)
    }

    pub fn dup3(&mut self, from: u64, to: u64) -> Reply {
        if from == to {
            return Err(Errno::Invalid);
        }
        *self.slot(to)? = Some(self.get(from)?);
        Ok(to)
    }

    pub fn fcntl(&mut self, descriptor: u64, command: u64, argument: u64, memory: &mut Memory) -> Reply {
        let open = self.get(descriptor)?;
        match command {
            0 | 1030 => self.insert(open, argument as u32 as usize), // F_DUPFD, F_DUPFD_CLOEXEC
            1 | 2 => Ok(0),            // F_GETFD, F_SETFD: there is no exec to close on
            3 => Ok(open.flags.get()), // F_GETFL
            4 => {
                open.flags.update(|flags| flags & ACCESS_MODE | argument & APPEND); // F_SETFL
                Ok(0)
            }
            // F_GETLK, F_SETLK, F_SETLKW: the guest is the only process, so no lock is ever in its way.
            5 => Ok(memory.write(argument, &UNLOCKED.to_le_bytes()).map(|()| 0)?),
            6 | 7 => Ok(0),
            _ => Err(Errno::Invalid),
        }
    }

    /// Answers only the question that `isatty` asks.
    pub fn ioctl(&mut self, descriptor: u64, request: u64, address: u64, memory: &mut Memory) -> Reply {
        match self.get(descriptor)?.target {
            Target::Stream(number) if self.terminals[number] && request == TCGETS => {
                memory.write(address, &[0; 36])?
            }
            _ => return Err(Errno::NotTerminal),
        }
        Ok(0)
    }

    pub fn fstat(&mut self, descriptor: u64, address: u64, memory: &mut Memory) -> Reply {
        let status = match &self.get(descriptor)?.target {
            Target::Stream(number) => Status::of_stream(self.terminals[*number]),
            Target::File(file) => Status::of(&file.metadata()?),
        };
        status.write(address, memory)
    }

    pub fn lseek(&mut self, descriptor: u64, offset: u64, origin: u64) -> Reply {
        let position = match origin {
            0 if offset as i64 >= 0 => SeekFrom::Start(offset),
            1 => SeekFrom::Current(offset as i64),
            2 => SeekFrom::End(offset as i64),
            _ => return Err(Errno::Invalid),
        };
        Ok(self.get(descriptor)?.file()?.seek(position)?)
    }

    pub fn ftruncate(&mut self, descriptor: u64, length: u64) -> Reply {
        self.get_unless(descriptor, READ_ONLY)?.file()?.set_len(length)?;
        Ok(0)
    }

    pub fn fsync(&mut self, descriptor: u64) -> Reply {
        self.get(descriptor)?.file().map_err(|_| Errno::Invalid)?.sync_all()?;
        Ok(0)
    }

    pub fn read(&mut self, descriptor: u64, address: u64, length: u64, memory: &mut Memory) -> Reply {
        let open = self.get_unless(descriptor, WRITE_ONLY)?;
        // A stream gives what it has; asking again could block.
        let length = if open.file().is_ok() { length } else { length.min(CHUNK) };
        in_chunks(address, length, |address, buffer| {
            let count = match open.file() {
                Ok(mut file) => file.read(buffer)?,
                Err(_) => self.streams.input.read(buffer)?,
            };
            memory.write(address, &buffer[..count])?;
            Ok(count)
        })
    }

    pub fn write(&mut self, descriptor: u64, address: u64, length: u64, memory: &mut Memory) -> Reply {
        let open = self.get_unless(descriptor, READ_ONLY)?;
        let mut file = open.file();
        let writer: &mut dyn Write = match (&mut file, &open.target) {
            (Ok(file), _) => {
                if open.flags.get() & APPEND != 0 {
                    // What cannot seek, such as a pipe, appends anyway.
                    file.seek(SeekFrom::End(0)).ok();
                }
                file
            }
            (_, Target::Stream(1)) => self.streams.output,
            _ => self.streams.error,
        };
        in_chunks(address, length, |address, buffer| {
            memory.read(address, buffer)?;
            writer.write_all(buffer)?;
            writer.flush()?;
            Ok(buffer.len())
        })
    }

    /// `readv` or `writev`, as one `transfer` for each of the `count` buffers listed at `vectors`.
    pub fn vectored(
        &mut self,
        transfer: fn(&mut Self, u64, u64, u64, &mut Memory) -> Reply,
        descriptor: u64,
        vectors: u64,
        count: u64,
        memory: &mut Memory,
    ) -> Reply {
        if count > MAX_VECTORS {
            return Err(Errno::Invalid);
        }
        let mut total = 0;
        for index in 0..count {
            let [address, length] = memory.read_words(vectors.wrapping_add(16 * index))?;
            let done = transfer(self, descriptor, address, length, memory)?;
            total += done;
            if done < length {
                break;
            }
        }
        Ok(total)
    }

    /// Runs `transfer` at `offset` in a file, and puts the file's position back.
    pub fn at_offset(
        &mut self,
        descriptor: u64,
        offset: u64,
        transfer: impl FnOnce(&mut Self) -> Reply,
    ) -> Reply {
        let position = self.lseek(descriptor, 0, 1)?;
        self.lseek(descriptor, offset, 0)?;
        let reply = transfer(self);
        self.lseek(descriptor, position, 0)?;
        reply
    }
}

#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has permission bits"))]
fn open_options(flags: u64, mode: u64) -> OpenOptions {
    let mut options = OpenOptions::new();
    // Rust will not create a file without write access; the descriptor's flags still forbid writing.
    options
        .read(flags & ACCESS_MODE != WRITE_ONLY)
        .write(flags & (ACCESS_MODE | CREATE | TRUNCATE) != 0)
        .create(flags & CREATE != 0)
        .create_new(flags & CREATE != 0 && flags & EXCLUSIVE != 0)
        .truncate(flags & TRUNCATE != 0);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode as u32 & 0o777);
    options
}

/// Repeats `transfer` until one falls short. An error counts only if nothing has been moved yet.
fn in_chunks(
    address: u64,
    length: u64,
    mut transfer: impl FnMut(u64, &mut [u8]) -> Result<usize, Errno>,
) -> Reply {
    let mut buffer = vec![0; length.min(CHUNK) as usize];
    let mut done = 0;
    while done < length {
        let chunk = &mut buffer[..(length - done).min(CHUNK) as usize];
        match transfer(address.wrapping_add(done), chunk) {
            Ok(count) if count == chunk.len() => done += count as u64,
            Ok(count) => return Ok(done + count as u64),
            Err(errno) if done == 0 => return Err(errno),
            Err(_) => break,
        }
    }
    Ok(done)
}
