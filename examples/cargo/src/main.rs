//! Splits an image into planes with a plain loop, and checks each byte.

use std::hint::black_box;

#[inline(never)]
fn split_rgb(pixels: &[[u8; 3]], red: &mut [u8], green: &mut [u8], blue: &mut [u8]) {
    for (((pixel, red), green), blue) in pixels.iter().zip(red).zip(green).zip(blue) {
        [*red, *green, *blue] = *pixel;
    }
}

fn main() {
    let count = black_box(1000);
    let pixels = Vec::from_iter((0..count).map(|at| [0, 1, 2].map(|c| ((3 * at + c) % 251) as u8)));
    let [mut red, mut green, mut blue] = [0; 3].map(|zero| vec![zero; count]);
    split_rgb(&pixels, &mut red, &mut green, &mut blue);
    assert!((0..count).all(|at| pixels[at] == [red[at], green[at], blue[at]]));
    println!("right");
}
