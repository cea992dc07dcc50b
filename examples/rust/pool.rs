//! Pools a small image through the C ABI, with nothing but Rust's standard library.
//!
//!     rustc --edition 2021 pool.rs -L "$(pkg-config --variable=libdir tercet)" && ./pool

use std::ffi::{c_char, c_void, CStr};
use std::mem::{size_of, size_of_val};
use std::ptr;

const OK: i32 = 0;
const FLOAT32: i32 = 11;

#[repr(C)]
#[derive(Default)]
struct Size2 {
    height: i64,
    width: i64,
}

#[repr(C)]
#[derive(Default)]
struct MaxPoolOptions {
    struct_size: usize,
    stride: Size2,
    padding: [i64; 4],
    dilation: Size2,
    ceil_mode: i32,
    index_dtype: i32,
}

#[link(name = "tercet")]
extern "C" {
    fn tercet_last_error() -> *const c_char;
    fn tercet_array_release(array: *mut c_void);
    fn tercet_asarray(
        data: *const c_void,
        bytes: usize,
        shape: *const i64,
        ndim: i32,
        dtype: i32,
        device: *const c_void,
        result: *mut *mut c_void,
    ) -> i32;
    fn tercet_to_host(x: *const c_void, data: *mut c_void, bytes: usize) -> i32;
    fn tercet_max_pool_options_init(options: *mut MaxPoolOptions, size: usize) -> i32;
    fn tercet_max_pool2d(
        x: *const c_void,
        kernel_size: Size2,
        options: *const MaxPoolOptions,
        result: *mut *mut c_void,
    ) -> i32;
}

fn check(status: i32) -> Result<(), String> {
    if status == OK {
        return Ok(());
    }
    // SAFETY: the message is never null, and lasts until this thread's next failure.
    let message = unsafe { CStr::from_ptr(tercet_last_error()) };
    Err(message.to_string_lossy().into_owned())
}

fn square(side: i64) -> Size2 {
    Size2 {
        height: side,
        width: side,
    }
}

/// Owns one reference to a float32 array.
struct Array(*mut c_void);

impl Array {
    fn new(values: &[f32], shape: &[i64]) -> Result<Array, String> {
        let (data, bytes) = (values.as_ptr().cast(), size_of_val(values));
        let (sizes, ndim) = (shape.as_ptr(), shape.len() as i32);
        let device = ptr::null();
        let mut result = ptr::null_mut();
        // SAFETY: both slices go with their lengths, and the library copies them.
        check(unsafe { tercet_asarray(data, bytes, sizes, ndim, FLOAT32, device, &mut result) })?;
        Ok(Array(result))
    }

    fn max_pool2d(&self, kernel_size: i64, stride: i64) -> Result<Array, String> {
        let mut options = MaxPoolOptions::default();
        // SAFETY: the library writes no more than the size that it is given.
        check(unsafe { tercet_max_pool_options_init(&mut options, size_of::<MaxPoolOptions>()) })?;
        options.stride = square(stride);
        let mut result = ptr::null_mut();
        // SAFETY: the array is alive, and only borrowed.
        check(unsafe { tercet_max_pool2d(self.0, square(kernel_size), &options, &mut result) })?;
        Ok(Array(result))
    }

    fn copy_to(&self, values: &mut [f32]) -> Result<(), String> {
        // SAFETY: the library refuses a buffer that has not the array's size.
        check(unsafe { tercet_to_host(self.0, values.as_mut_ptr().cast(), size_of_val(values)) })
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        // SAFETY: this is the one release of the reference.
        unsafe { tercet_array_release(self.0) }
    }
}

fn main() -> Result<(), String> {
    let pixels = [3., 1., 4., 1., 5., 9., 2., 6., 5., 3., 5., 8.];
    let image = Array::new(&pixels, &[3, 4])?;

    let mut maxima = [0.0; 6];
    image.max_pool2d(2, 1)?.copy_to(&mut maxima)?;
    for row in maxima.chunks(3) {
        println!("{} {} {}", row[0], row[1], row[2]);
    }

    if let Err(message) = image.max_pool2d(5, 5) {
        println!("{message}");
    }
    Ok(())
}
