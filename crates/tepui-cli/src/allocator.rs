//! The last resort for memory that no estimate has asked for: a message and status 1, where Rust would abort.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::interrupt;

static OWNS_PROCESS: AtomicBool = AtomicBool::new(false);

/// The system's allocator, for a program that calls [`run`](crate::run). From then on, running out of memory ends the
/// process with a message.
pub struct Allocator;

pub fn install() {
    OWNS_PROCESS.store(true, Ordering::Relaxed);
}

// SAFETY: Every call goes on to the system's allocator unchanged, and none unwinds.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller's promises are passed on.
        checked(unsafe { System.alloc(layout) }, layout)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller's promises are passed on.
        checked(unsafe { System.alloc_zeroed(layout) }, layout)
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: The caller's promises are passed on.
        checked(unsafe { System.realloc(pointer, layout, size) }, layout)
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: The caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[inline]
fn checked(pointer: *mut u8, layout: Layout) -> *mut u8 {
    if pointer.is_null()
        && OWNS_PROCESS.load(Ordering::Relaxed)
        && tepui::memory::estimate_behind(layout).is_none()
    {
        give_up();
    }
    pointer
}

#[cold]
fn give_up() -> ! {
    // It stays locked, so that of several threads only one speaks.
    let mut stderr = io::stderr().lock();
    _ = stderr.write_all(
        b"tepui: out of memory; use fewer rows or columns, or cluster them in batches with --bubbles\n",
    );
    interrupt::abandon_drafts();
    std::process::exit(1)
}
