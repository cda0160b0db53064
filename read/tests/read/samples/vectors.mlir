// CHECK: %0 = vector.shuffle %a, %a [9] : vector<4xi32>, vector<4xi32>
func.func @each(%a: vector<4xui16>, %b: vector<2xui16>, %m: vector<2x3xf32>) -> vector<2xui16> {
  %zero = arith.constant dense<0.0> : vector<2x3xf32>
  %uneven = vector.shuffle %b, %a [5, -1, 0]
    : vector<2xui16>, vector<4xui16>
  %rows = vector.shuffle %m, %zero [1, 2] : vector<2x3xf32>, vector<2x3xf32>
  %turned = vector.transpose %m, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %zip = vector.interleave %m, %zero : vector<2x3xf32> -> vector<2x6xf32>
  %even, %odd = vector.deinterleave %a : vector<4xui16> -> vector<2xui16>
  %box = vector.extract_strided_slice %m {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]}
    : vector<2x3xf32> to vector<2x2xf32>
  return %odd : vector<2xui16>
}

func.func @chain(%m: vector<2x2xi8>) -> vector<2xi8> {
  %turned = vector.transpose %m, [1, 0] : vector<2x2xi8> to vector<2x2xi8>
  %flat = vector.shape_cast %turned : vector<2x2xi8> to vector<4xi8>
  %even, %odd = vector.deinterleave %flat : vector<4xi8> -> vector<2xi8>
  %mixed = vector.shuffle %even, %odd [3, 1] : vector<2xi8>, vector<2xi8>
  return %mixed : vector<2xi8>
}
