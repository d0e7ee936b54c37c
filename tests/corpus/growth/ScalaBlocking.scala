// Futures on the global context block, so it adds a worker for each. A warm-up started that pool.
// cause: pool-growth
// uses: scala
// jdk: 11
package com.shop.recommend

import corpus.Harness
import org.ferry.Server
import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration._
import scala.concurrent.{Await, Future, Promise}

object ScalaBlocking extends Server.Handler {
  val model = Promise[String]()

  def handle(request: Int): Unit = Future {
    Await.result(model.future, 10.minutes) // CULPRIT
  }

  def main(args: Array[String]): Unit = {
    Await.result(Future("warm"), 1.minute)
    Harness.serve(110, 40, this)
  }
}
