//! Large buffers. On claims-sized data, page faults cost as much as the work itself.

use std::alloc::{Layout, alloc_zeroed, handle_alloc_error};

/// A buffer of zeros whose pages are first touched by whichever thread fills them.
pub fn zeroed<T: bytemuck::Zeroable>(length: usize) -> Vec<T> {
    let layout = Layout::array::<T>(length).expect("the buffer is smaller than memory");
    if layout.size() == 0 {
        return (0..length).map(|_| T::zeroed()).collect();
    }
    // SAFETY: the allocation has a vector's layout, and zero bytes are a valid `T`.
    let mut buffer = unsafe {
        let start = alloc_zeroed(layout);
        if start.is_null() {
            handle_alloc_error(layout);
        }
        Vec::from_raw_parts(start.cast(), length, length)
    };
    prefer_huge_pages(&mut buffer);
    buffer
}

/// Asks the system to back a fresh buffer with huge pages, where it can.
pub fn prefer_huge_pages<T>(buffer: &mut [T]) {
    const HUGE_PAGE: usize = 1 << 21;
    let address = buffer.as_mut_ptr() as usize;
    let start = address.next_multiple_of(HUGE_PAGE);
    let end = (address + size_of_val(buffer)) / HUGE_PAGE * HUGE_PAGE;
    if start < end {
        // SAFETY: the range lies inside the buffer, and this advice never changes its contents.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(start as *mut libc::c_void, end - start, libc::MADV_HUGEPAGE);
        }
    }
}

/// Cuts `buffer` into consecutive pieces of the given lengths, for threads to fill.
pub fn split_into<T>(mut buffer: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    let piece = |length| buffer.split_off_mut(..length).expect("the pieces fit");
    lengths.map(piece).collect()
}

/// Copies `pieces`, end to end, into `target`.
pub fn concatenate<T: Copy + Send + Sync>(pieces: &[&[T]], target: &mut [T]) {
    use rayon::prelude::*;
    split_into(target, pieces.iter().map(|piece| piece.len()))
        .into_par_iter()
        .zip(pieces)
        .for_each(|(target, piece)| target.copy_from_slice(piece));
}

/// Starts to load `slice[index]` into the cache.
#[inline(always)]
pub fn prefetch<T>(slice: &[T], index: usize) {
    prefetch_address(slice.as_ptr().wrapping_add(index));
}

#[inline(always)]
pub fn prefetch_address<T>(_address: *const T) {
    // SAFETY: a prefetch reads nothing, so any address is allowed.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch(_address.cast(), _MM_HINT_T0);
    }
}
