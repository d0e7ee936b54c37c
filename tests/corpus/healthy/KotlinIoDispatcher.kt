// Blocking calls on Dispatchers.IO make it grow to its bound of 64.
// cause: none
// uses: kotlin
// jdk: 11
// tasks: 170
package com.shop.wallet

import corpus.Harness
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.GlobalScope
import kotlinx.coroutines.launch

object KotlinIoDispatcher {
    @JvmStatic
    fun main(args: Array<String>) = Harness.serveThenBatch(200, 30) {
        GlobalScope.launch(Dispatchers.IO) { Thread.sleep(2000) }
    }
}
