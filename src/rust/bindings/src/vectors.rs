//! Large R vectors that the thread pool fills in place.

use carenet_core::memory::{prefer_huge_pages, split_into};
use extendr_api::prelude::*;
use extendr_api::{AsTypedSlice, Rtype};

/// A new R vector, and its elements, which hold anything until they are written.
pub struct Output<T: 'static> {
    pub vector: Robj,
    elements: &'static mut [T],
}

impl<T> Output<T>
where
    Robj: AsTypedSlice<'static, T>,
{
    fn new(kind: Rtype, length: usize) -> Self {
        let mut vector = Robj::alloc_vector(extendr_api::rtype_to_sxp(kind), length);
        let elements = vector.as_typed_slice_mut().expect("the type matches");
        prefer_huge_pages(elements);
        Self { vector, elements }
    }

    pub fn elements(&mut self) -> &mut [T] {
        self.elements
    }
}

pub fn integers(length: usize) -> Output<i32> {
    Output::new(Rtype::Integers, length)
}

pub fn doubles(length: usize) -> Output<f64> {
    Output::new(Rtype::Doubles, length)
}

pub fn copy<T: Copy>(make: fn(usize) -> Output<T>, values: &[T]) -> Robj
where
    Robj: AsTypedSlice<'static, T>,
{
    copy_all(make, std::iter::once(values))
}

/// The pieces, end to end.
pub fn copy_all<'a, T: Copy>(
    make: fn(usize) -> Output<T>,
    pieces: impl Iterator<Item = &'a [T]> + Clone,
) -> Robj
where
    Robj: AsTypedSlice<'static, T>,
{
    let lengths = pieces.clone().map(<[T]>::len);
    let mut output = make(lengths.clone().sum());
    for (target, piece) in split_into(output.elements(), lengths)
        .into_iter()
        .zip(pieces)
    {
        target.copy_from_slice(piece);
    }
    output.vector
}

pub fn copy_matrix(matrix: &faer::Mat<f64>) -> Robj {
    let (rows, columns) = matrix.shape();
    let mut output = doubles(rows * columns);
    for j in 0..columns {
        output.elements()[j * rows..][..rows].copy_from_slice(matrix.col_as_slice(j));
    }
    let shape = [rows as i32, columns as i32];
    output
        .vector
        .set_attrib("dim", shape)
        .expect("the shape fits");
    output.vector
}
