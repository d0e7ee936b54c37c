// Each call makes a single-thread context for its coroutine, and does not close it.
// cause: leak
// uses: kotlin
// layout: jar
package com.shop.wallet

import corpus.Harness
import kotlinx.coroutines.newSingleThreadContext
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext

object KotlinContextPerCall {
    suspend fun debit(account: Int): Int {
        val confined = newSingleThreadContext("wallet-$account") // CULPRIT
        return withContext(confined) { account - 1 }
    }

    @JvmStatic
    fun main(args: Array<String>) = Harness.serve(80, 50) { account -> runBlocking { debit(account) } }
}
