//! The system's allocator, with huge pages for large arrays, as NumPy has.
//!
//! The program's own allocator will not do here: loading it turns huge pages off for the whole process.

use std::alloc::{GlobalAlloc, Layout, System};

use rustix::mm::{Advice, madvise};

const LARGE: usize = 4 << 20;
const ALIGNMENT: usize = 1 << 16;

struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

/// Faults on small pages take longer than filling them.
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= LARGE && !block.is_null() {
        let skipped = block.align_offset(ALIGNMENT);
        // SAFETY: the range lies within the block, and this advice changes no contents.
        let _ = unsafe { madvise(block.add(skipped).cast(), size - skipped, Advice::LinuxHugepage) };
    }
    block
}

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
