package vec

const hasAVX2 = false
