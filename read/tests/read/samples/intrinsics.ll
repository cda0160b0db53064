; A comment that mentions %x = shufflevector is passed over.
@note = constant [5 x i8] c"; %x "

define <4 x i32> @"all; of them"(<4 x i32> %a, <4 x i32> %b, <vscale x 4 x i32> %wide) {
entry:
  %back = tail call <4 x i32> @llvm.vector.reverse.v4i32(<4 x i32> noundef %a)
  %tail = call <4 x i32> @llvm.vector.splice.v4i32(<4 x i32> %a, <4 x i32> %b, i32 -1)
  %head = call <4 x i32> @llvm.vector.splice.v4i32(<4 x i32> %a, <4 x i32> %b, i32 1)
  %zip = call <8 x i32> @llvm.vector.interleave2.v8i32(<4 x i32> %a, <4 x i32> %b)
  %pair = call { <4 x i32>, <4 x i32> } @llvm.vector.deinterleave2.v8i32(<8 x i32> %zip)
  %odd = extractvalue { <4 x i32>, <4 x i32> } %pair, 1
  %lane = shufflevector <4 x i32> %odd, <4 x i32> undef,
                        <4 x i32> splat (i32 2)
  %same = shufflevector <4 x i32> %a, <4 x i32> %a, <2 x i32> <i32 7, i32 undef>
  %late = shufflevector <4 x i32> zeroinitializer, <4 x i32> %b, <3 x i32> <i32 5, i32 0, i32 4>
  %scalable = call <vscale x 4 x i32> @llvm.vector.reverse.nxv4i32(<vscale x 4 x i32> %wide)
  ret <4 x i32> %lane
}
